#include "cpu/checks/clock.hpp"

#include <algorithm>
#include <iterator>

namespace cukiln::cpu {
namespace {

/// The sort key. A block's `whole_block` entry precedes its threads' entries.
std::uint64_t rank(const Moment& moment) {
  return std::uint64_t{moment.block} << 16 | (moment.thread + 1U) % (Moment::whole_block + 1U);
}

bool implies(const Moment& known, const Moment& asked) {
  return known.block == asked.block && known.time >= asked.time &&
         (known.thread == asked.thread || known.thread == Moment::whole_block);
}

}  // namespace

Clock::Clock(std::vector<Moment> moments)
    : moments_(std::make_shared<const std::vector<Moment>>(std::move(moments))) {}

bool Clock::has_passed(const Moment& moment) const {
  const std::span<const Moment> known = moments();
  const Moment of_block{moment.block, moment.time, Moment::whole_block};
  return std::ranges::any_of(std::array{of_block, moment}, [&](const Moment& asked) {
    const auto found = std::ranges::lower_bound(known, rank(asked), {}, rank);
    return found != known.end() && implies(*found, asked);
  });
}

void Clock::join(const Clock& other) {
  if (!other.moments_ || moments_ == other.moments_) return;
  if (other.includes(*this)) {
    moments_ = other.moments_;
    return;
  }
  if (includes(other)) return;

  std::vector<Moment> merged;
  merged.reserve(moments().size() + other.moments().size());
  std::ranges::merge(moments(), other.moments(), std::back_inserter(merged), [](auto& a, auto& b) {
    return rank(a) != rank(b) ? rank(a) < rank(b) : a.time > b.time;
  });
  // Keep the latest moment of each thread, unless a barrier of its block implies it.
  std::size_t kept = 0;
  std::size_t block_start = 0;
  for (const Moment moment : merged) {
    if (kept == 0 || merged[block_start].block != moment.block) {
      block_start = kept;
    } else if (implies(merged[block_start], moment) || implies(merged[kept - 1], moment)) {
      continue;
    }
    merged[kept++] = moment;
  }
  merged.resize(kept);
  *this = Clock(std::move(merged));
}

std::span<const Moment> Clock::moments() const {
  return moments_ ? std::span(*moments_) : std::span<const Moment>();
}

bool Clock::includes(const Clock& other) const {
  const std::span<const Moment> known = moments();
  if (other.moments().size() < known.size() / 16) {
    return std::ranges::all_of(other.moments(), [this](auto& asked) { return has_passed(asked); });
  }
  auto next = known.begin();
  const Moment* barrier = nullptr;
  for (const Moment& asked : other.moments()) {
    for (; next != known.end() && rank(*next) < rank(asked); ++next) {
      if (next->thread == Moment::whole_block) barrier = &*next;
    }
    const bool is_known = next != known.end() && implies(*next, asked);
    if (!is_known && !(barrier && implies(*barrier, asked))) return false;
  }
  return true;
}

}  // namespace cukiln::cpu
