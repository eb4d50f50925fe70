#include "cpu/checks/report.hpp"

#include <algorithm>

#include "cpu/execute/launch.hpp"
#include "ptx/locations.hpp"
#include "ptx/print.hpp"
#include "support/demangle.hpp"
#include "support/format.hpp"

namespace cukiln::cpu {
namespace {

using ptx::SourceLine;

/// The source lines of a site, or its PTX line if there is no line information.
std::vector<SourceLine> source_lines(const Site& site) {
  if (site.instruction) {
    auto lines = ptx::source_lines(*site.unit, *site.function, *site.instruction);
    if (!lines.empty()) return lines;
  }
  const ptx::Position at = site.instruction ? site.instruction->position : site.function->position;
  return {{site.unit->file, at.line}};
}

std::string describe_point(const Dimensions& point) {
  return formatted("({}, {}, {})", point[0], point[1], point[2]);
}

std::string count_of(std::uint64_t count, std::string_view noun) {
  return formatted("{} {}{}", count, noun, count == 1 ? "" : "s");
}

unsigned first_thread(const ThreadMask& threads) {
  const auto warp = std::ranges::find_if(threads, [](LaneMask lanes) { return lanes != 0; });
  return static_cast<unsigned>(warp - threads.begin()) * warp_size + *Lanes(*warp);
}

}  // namespace

std::string describe_site(const Site& site) {
  const std::vector<SourceLine> all = source_lines(site);
  const std::span lines(all);
  const auto own = ptx::own_line(lines);
  std::vector<std::string> notes;
  if (own != lines.begin()) notes.push_back("inside " + lines.front().text());
  for (auto call = own + 1; call != lines.end(); ++call) {
    notes.push_back("called from " + call->text());
  }
  return notes.empty() ? own->text() : formatted("{} ({})", own->text(), joined(notes));
}

bool is_in_toolkit_header(const Site& site) {
  const std::string path = '/' + source_lines(site).front().file;
  return std::ranges::any_of(
      std::array{"/cub/", "/thrust/", "/cuda/std/", "/cuda/__", "/cooperative_groups"},
      [&](const char* part) { return path.find(part) != std::string::npos; });
}

std::string describe_thread(const Launch& launch, std::uint64_t block, unsigned thread) {
  return formatted("block {}, thread {}", describe_point(coordinates(block, launch.grid)),
                   describe_point(coordinates(thread, launch.block)));
}

std::string describe_access(const Access& access) {
  constexpr std::array verbs{"read", "write", "atomic update"};
  return formatted("{} of {}", verbs[static_cast<std::size_t>(access.kind)],
                   count_of(access.size, "byte"));
}

std::string describe_offset(std::int64_t offset, std::size_t size, std::string_view what) {
  const auto distance = static_cast<std::uint64_t>(offset);
  std::string relation = " of";
  if (offset < 0) {
    relation = formatted(", {} before", count_of(-distance, "byte"));
  } else if (distance == size) {
    relation = ", just past the end of";
  } else if (distance > size) {
    relation = formatted(", {} past the end of", count_of(distance - size, "byte"));
  }
  return formatted("at offset {}{} the {}-byte {}", offset, relation, size, what);
}

Fault thread_fault(const Block& block, const Op& op, unsigned thread, CUresult status,
                   std::string_view what) {
  const Launch& launch = block.launch;
  const Site& site = launch.decoded().sites[op.site];
  const std::string_view headline = what.substr(0, what.find('\n'));
  std::string report = formatted("{}: {}\n  in kernel {}, {}", describe_site(site), headline,
                                 demangle(launch.kernel->function->name),
                                 describe_thread(launch, block.index(), thread));
  if (!site.function->is_kernel) report += "\n  in function " + demangle(site.function->name);
  if (site.instruction && site.instruction->opcode != ptx::Opcode::call) {
    report += formatted("\n  at PTX line {}: {}", site.instruction->position.line,
                        ptx::print(*site.unit, *site.function, *site.instruction));
  }
  report += what.substr(headline.size());
  const std::vector<SourceLine> lines = source_lines(site);
  return {status, report, ptx::own_line(lines)->file, ptx::own_line(lines)->line};
}

Fault deadlock_fault(const Block& block) {
  const Launch& launch = block.launch;
  std::string what = "deadlock: every thread of the block waits, and none is left to arrive";
  const Op* first_op = nullptr;
  unsigned thread = 0;
  const auto add = [&](const Op& op, const ThreadMask& threads, std::string_view cause) {
    unsigned count = 0;
    for (const LaneMask lanes : threads) count += std::popcount(lanes);
    what += formatted("\n  {}: {}, from {}, {}", describe_site(launch.decoded().sites[op.site]),
                      count_of(count, "thread"),
                      describe_point(coordinates(first_thread(threads), launch.block)), cause);
    if (first_op) return;
    first_op = &op;
    thread = first_thread(threads);
  };

  for (unsigned number = 0; number < barrier_count; ++number) {
    const Barriers::Barrier& barrier = block.barriers.all()[number];
    const std::string expected =
        barrier.expected == 0 ? "the whole block" : count_of(barrier.expected, "thread");
    for (const Path& path : barrier.waiting) {
      add(path.next[-1], path.threads, formatted("at barrier {}, for {}", number, expected));
    }
  }
  for (const Rendezvous::Party& party : block.rendezvous.waiting()) {
    ThreadMask threads{};
    threads[party.warp.index] = party.warp.lanes;
    add(*party.op, threads, formatted("for the lanes {:#010x} of their warp", party.members));
  }
  return thread_fault(block, *first_op, thread, CUDA_ERROR_LAUNCH_FAILED, what);
}

}  // namespace cukiln::cpu
