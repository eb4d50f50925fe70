// A one-sweep radix sort, least significant digit first. One histogram counts the digits of every
// place. Then each place takes one pass, which reads and writes each key once: a block sorts its
// tile in shared memory, and learns where each digit's run goes by looking back at earlier tiles.

#include <cukiln/collectives.hpp>

#include <algorithm>

#include "algorithms/sorting/histogram.hpp"
#include "algorithms/sorting/sorts.hpp"

namespace cukiln::algorithms::sorting {
namespace {

std::size_t tile_size(const RadixPlan& plan) { return std::size_t(plan.threads) * plan.items; }

/// The keys and then each part of the values pass through the same shared memory, with this many
/// bytes for each.
std::size_t staged_bytes(const Records& records) {
  const std::size_t part =
      records.values.bytes.empty() ? 0 : access_width(records.values.element_size);
  return std::max(records.keys.element_size, part);
}

/// For each tile and digit, one word tells the later tiles how many such keys there are. Its top
/// two bits are a state, which every pass advances by two, so no pass has to clear the words.
template <class Count>
class DigitStatus {
 public:
  enum State : unsigned { unknown, of_tile, up_to_tile };

  DigitStatus(const Pointer<Count>& words, const Value<int>& tile, const Value<int>& place)
      : words_(words), tile_(tile), base_(cast<Count>(2 * place) << count_bits) {}

  void publish(State state, const Value<Count>& count) const {
    atomic_store(words_ + tile_ * Index(digit_values),
                 count + base_ + (Count(state) << count_bits));
  }

  /// The sum over the earlier tiles. Tile 0 publishes only `up_to_tile`, which ends the search.
  Value<Count> look_back(int window) const {
    Value<Count> sum = 0;
    Value<int> next = tile_ - 1;
    Value<bool> is_searching = true;
    CK_WHILE (is_searching) {
      std::vector<Value<Count>> words;
      words.reserve(window);
      for (int i = 0; i < window; ++i) {
        words.push_back(atomic_load(words_ + max(next - i, 0) * Index(digit_values)) - base_);
      }
      Value<bool> goes_on = true;
      for (const Value<Count>& word : words) {
        const Value<Count> state = word >> count_bits;
        CK_IF (goes_on && state != Count(unknown)) {
          sum += word & ((Count(1) << count_bits) - 1);
          --next;
          is_searching = state == Count(of_tile);
        }
        goes_on = goes_on && state == Count(of_tile);
      }
    }
    return sum;
  }

 private:
  static constexpr int count_bits = 8 * sizeof(Count) - 2;

  Pointer<Count> words_;
  Value<int> tile_;
  Value<Count> base_;
};

/// The lanes whose digit is this lane's. `match.any` would take a step for each distinct digit.
Value<unsigned> lanes_with(const Value<unsigned>& digit) {
  const auto alike_in = [&](int bit) {
    const Value<bool> is_set = (digit & 1U << bit) != 0U;
    Value<unsigned> alike = ballot(is_set);
    CK_IF (!is_set) alike = ~alike;
    return alike;
  };
  Value<unsigned> peers = ~0U;
  for (int bit = 0; bit < digit_bits; bit += 2) {
    const Value<unsigned> low = alike_in(bit), high = alike_in(bit + 1);
    // An AND of three, which the assembler does not find by itself.
    instruction("lop3.b32", peers, peers, low, high, 0x80);
  }
  return peers;
}

/// The counters are the histogram, as [digit][place], then the tiles' status, then for each place
/// the number of tiles taken.
template <class Count>
class DigitPass {
 public:
  /// The prologue.
  DigitPass(const RadixPlan& plan, const KeyOrder& order, const Records& from, const Records& to,
            const Buffer<Count>& counters, int place)
      : plan_(plan),
        order_(order),
        keys_(read_only(from.keys)),
        sorted_(to.keys),
        values_(from.values, to.values),
        size_(size_argument(from.length)),
        counters_(counters),
        place_(place) {}

  void run() {
    const int places = order_.bytes;
    const Pointer<Count> status = counters_ + digit_values * places;
    const Pointer<unsigned> warp_counts = shared<unsigned>(warps() * digit_values);
    const Pointer<unsigned> own_counts = warp_counts + quotient(thread_, warp_size) * digit_values;

    // Tiles are taken in order, so a block waits only for running blocks.
    const Pointer<int> taken = shared<int>(1);
    CK_IF (thread_ == 0) {
      taken[0] = atomic_add(status + grid_size().x * Index(digit_values) + place_, 1);
    }
    for (int i = 0; i < digit_values; i += warp_size) own_counts[lane_ + i] = 0;
    barrier();
    const Value<int> tile = taken[0];
    first_ = Index(tile) * capacity();
    count_ = min(size_ - first_, capacity());

    // Counting before ranking lets later tiles go ahead sooner. Padding sorts last, and only the
    // last tile has any, so no tile reads a count that includes it.
    const std::vector<Words> keys = load_tile(keys_, order_.last_key());
    for (const Words& key : keys) atomic_add(own_counts + digit_of(key), 1);
    barrier();

    const Value<bool> has_digit = thread_ < digit_values;
    const DigitStatus<Count> digit_status(status + thread_, tile, place_);
    Value<unsigned> total = 0;
    CK_IF (has_digit) {
      for (int warp = 0; warp < warps(); ++warp)
        total += (warp_counts + thread_)[warp * digit_values];
      CK_IF (tile != 0) digit_status.publish(digit_status.of_tile, total);
    }
    Value<Count> before = 0;  // Where this tile's run of the digit goes.
    CK_IF (tile == 0) {
      CK_IF (has_digit) before = counters_[thread_ * places + place_];
      before = block_exclusive_scan(before, 0, plus, plan_.threads);
      CK_IF (has_digit) digit_status.publish(digit_status.up_to_tile, before + total);
    }
    const Value<unsigned> start = block_exclusive_scan(total, 0, plus, plan_.threads);
    CK_IF (has_digit) {
      Value<unsigned> next = start;
      for (int warp = 0; warp < warps(); ++warp) {
        const Pointer<unsigned> counter = warp_counts + thread_ + warp * digit_values;
        const Value<unsigned> count = *counter;
        *counter = next;
        next += count;
      }
    }
    barrier();

    const OutputArray staged_keys(dynamic_shared<char>(), keys_.run);
    Words ranks;
    ranks.reserve(keys.size());
    for (const Words& key : keys) {
      ranks.push_back(rank(own_counts, digit_of(key)));
      staged_keys.set(ranks.back(), key);
    }

    const Pointer<Count> offsets = shared<Count>(digit_values);
    CK_IF (has_digit) {
      CK_IF (tile != 0) {
        before = digit_status.look_back(plan_.window);
        digit_status.publish(digit_status.up_to_tile, before + total);
      }
      offsets[thread_] = before - start;
    }
    barrier();
    const Words digits = store_keys(staged_keys, offsets);
    if (values_.parts() == 0) return;
    CK_FOR (part, 0, values_.parts(), Unroll{1}) store_values(part, ranks, digits, offsets);
  }

 private:
  int warps() const { return plan_.threads / warp_size; }
  int capacity() const { return static_cast<int>(tile_size(plan_)); }

  Value<unsigned> digit_of(const Words& key) const {
    return order_.digit(order_.code(key), place_ * digit_bits);
  }

  /// A warp has a run of the tile, and each of its items is a row of 32 of those.
  std::vector<Words> load_tile(const InputArray& all, const Words& padding) const {
    const Value<int> offset = (thread_ - lane_) * plan_.items + lane_;
    const InputArray own = all + (first_ + offset);
    std::vector<Words> items(plan_.items, padding);
    CK_IF (count_ == capacity()) {
      for (int i = 0; i < plan_.items; ++i) assign(items[i], own[i * warp_size]);
    } CK_ELSE {
      for (int i = 0; i < plan_.items; ++i) {
        CK_IF (count_ - offset > i * warp_size) assign(items[i], own[i * warp_size]);
      }
    }
    return items;
  }

  /// A key's place in the sorted tile. `next` has the warp's next free place for each digit.
  static Value<unsigned> rank(const Pointer<unsigned>& next, const Value<unsigned>& digit) {
    const Value<unsigned> peers = lanes_with(digit);
    const Value<unsigned> up_to_own = popcount(peers & special_register<unsigned>("%lanemask_le"));
    Value<unsigned> last_peer, first = 0;
    instruction("bfind.u32", last_peer, peers);
    CK_IF (lane_index() == last_peer) first = atomic_add(next + digit, up_to_own);
    return shuffle(first, last_peer) + up_to_own - 1;
  }

  /// Visits the thread's places in the sorted tile.
  void for_each_place(const auto& visit) const {
    CK_IF (count_ == capacity()) {
      for (int i = 0; i < plan_.items; ++i) visit(i, thread_ + i * plan_.threads);
    } CK_ELSE {
      for (int i = 0; i < plan_.items; ++i) {
        CK_IF (count_ - thread_ > i * plan_.threads) visit(i, thread_ + i * plan_.threads);
      }
    }
  }

  /// Returns the digits of the thread's places, packed.
  Words store_keys(const OutputArray& staged, const Pointer<Count>& offsets) const {
    Words digits(divide_up(plan_.items, digits_in_word));
    for_each_place([&](int i, const Value<int>& place) {
      const Words key = staged[place];
      const Value<unsigned> digit = digit_of(key);
      digits[i / digits_in_word] |= digit << i % digits_in_word * digit_bits;
      sorted_.set(offsets[digit] + cast<unsigned>(place), key);
    });
    return digits;
  }

  void store_values(const Value<int>& part, const Words& ranks, const Words& digits,
                    const Pointer<Count>& offsets) const {
    const OutputArray staged(dynamic_shared<char>(), values_.part()), target = values_.target(part);
    const InputArray source = values_.source(part);
    const std::vector<Words> values = load_tile(source, Words(source.words()));
    barrier();
    for (std::size_t i = 0; i < values.size(); ++i) staged.set(ranks[i], values[i]);
    barrier();
    for_each_place([&](int i, const Value<int>& place) {
      const auto digit =
          digits[i / digits_in_word] >> i % digits_in_word * digit_bits & (digit_values - 1);
      target.set(offsets[digit] + cast<unsigned>(place), staged[place]);
    });
  }

  static constexpr int digits_in_word = 32 / digit_bits;

  Specialized<RadixPlan> plan_;
  NumberOrder order_;
  InputArray keys_;
  OutputArray sorted_;
  Payload values_;
  Index size_;
  Pointer<Count> counters_;
  Value<int> place_;
  Value<int> thread_ = thread_index().x, lane_ = remainder(thread_, warp_size);
  Index first_;       // Of the tile.
  Value<int> count_;  // Likewise.
};

void count_digits(const Invocation& call, const AnyOutput& keys, const KeyOrder& order,
                  const AnyOutput& counts) {
  add_to_histogram(call, read_only(keys), counts, true, [&]() -> BinsOf {
    return [numbers = NumberOrder(order)](const Words& key) {
      // Lanes that share a copy of the counters take the places in different orders, which keeps
      // them in different banks.
      const int places = numbers.bytes;
      const Value<int> turn = quotient(lane_index(), warp_size / places);
      const Value<std::uint64_t> code = numbers.code(key);
      std::vector<Index> bins;
      for (int i = 0; i < places; ++i) {
        const Value<int> place = turn ^ i;
        bins.emplace_back(numbers.digit(code, place * digit_bits) * places + place);
      }
      return bins;
    };
  });
}

template <class Count>
void sort_by_digits(const Invocation& call, const Records& records, const KeyOrder& order,
                    const RadixPlan& plan) {
  const auto places = static_cast<int>(records.keys.element_size);
  const Stream stream = stream_or_default(call.device, call.stream);
  Records from = records, to = records.twin(call);
  const auto counters =
      call.device.zeros<Count>(radix_counter_bytes(plan, records) / sizeof(Count), stream);
  count_digits(call, records.keys, order,
               detail::erase<char>(counters.slice(0, digit_values * places)));
  if (places % 2 != 0) {
    to.keys.bytes.copy_from(from.keys.bytes, stream);
    if (!to.values.bytes.empty()) to.values.bytes.copy_from(from.values.bytes, stream);
    std::swap(from, to);
  }
  const Grid grid{divide_up(records.length, tile_size(plan)), plan.threads, plan.resident_blocks,
                  tile_size(plan) * staged_bytes(records)};
  for (int place = 0; place < places; ++place) {
    launch(call, grid,
           [&] { trace_body(DigitPass<Count>(plan, order, from, to, counters, place)); });
    std::swap(from, to);
  }
}

}  // namespace

RadixPlan plan_radix_sort(const DeviceInfo& device, const Records& records) {
  const auto staged = static_cast<int>(staged_bytes(records));
  const bool has_values = !records.values.bytes.empty();
  // So many such blocks fit Hopper's registers and shared memory, and one fits every GPU's 64 KiB.
  RadixPlan plan{.threads = 384, .items = staged == 8 ? 14 : 20, .resident_blocks = 3};
  // Pairs wait for memory, which takes the longer runs of a longer tile faster.
  if (has_values) plan = {.threads = 512, .items = std::min(88 / staged, 22), .resident_blocks = 2};
  if (staged <= 2 && !has_values) {
    // A tile of small keys must be long, or its status would be a large share of it.
    plan = {.threads = 1024 / staged, .items = 16, .resident_blocks = staged};
  } else if (records.length < std::size_t{12'000} * device.multiprocessors) {
    // Shorter tiles occupy more multiprocessors. They all run at once, so look-backs reach further.
    plan = {.threads = 512, .items = std::min(64 / staged, 8), .resident_blocks = 2, .window = 8};
  }
  plan.resident_blocks =
      std::min(plan.resident_blocks, device.max_threads_per_multiprocessor / plan.threads);
  // The last tile counts its padding too.
  plan.is_wide = records.length + tile_size(plan) >= std::size_t{1} << 30;
  return plan;
}

std::size_t radix_counter_bytes(const RadixPlan& plan, const Records& records) {
  const std::size_t places = records.keys.element_size;
  const std::size_t tiles = divide_up(records.length, tile_size(plan));
  return ((places + tiles) * digit_values + places) * (plan.is_wide ? 8 : 4);
}

void radix_sort(const Invocation& call, const Records& records, const KeyOrder& order,
                const RadixPlan& plan) {
  const auto sort = plan.is_wide ? sort_by_digits<std::uint64_t> : sort_by_digits<unsigned>;
  sort(call, records, order, plan);
}

}  // namespace cukiln::algorithms::sorting
