#include "algorithms/sorting/sorts.hpp"
#include "keys.hpp"

namespace cukiln::test {
namespace {

using algorithms::Imposed;
using algorithms::sorting::MergePlan;
using algorithms::sorting::RadixPlan;

constexpr RadixPlan short_tiles{.threads = 288, .items = 2, .resident_blocks = 1, .window = 2};

class Sorts : public KeysTest {
 protected:
  using SortPairs = void (*)(const Device&, const Buffer<char>&, const Buffer<int>&, bool);

  static void expect_stable(const Keys& keys, SortPairs sort_pairs, bool descending,
                            const Device& on) {
    const auto bytes = upload_keys(keys, on);
    const auto values = upload_at(3, count_up(keys.numbers.size()), on);
    sort_pairs(on, bytes, values, descending);
    const std::vector<int> order = sorted_order(keys.numbers, descending);
    EXPECT_EQ(values.download(), order);
    EXPECT_EQ(bytes.download(), keys.bytes_at(order));
  }

  template <class T>
  static void expect_stable(std::size_t count, bool descending, const Device& on = checked()) {
    SCOPED_TRACE(to_string(type_of<T>) + " x " + std::to_string(count));
    const SortPairs sort_pairs = [](auto& device, auto& keys, auto& values, bool down) {
      sort_by_key(device, keys.template as<T>(), values, {}, {.descending = down});
    };
    expect_stable(random_keys<T>(count), sort_pairs, descending, on);
  }

  template <class... Types>
  static void expect_stable_either_way(std::size_t count) {
    for (const bool descending : {false, true}) {
      (expect_stable<Types>(count, descending, device()), ...);
    }
  }

  /// Each value is `Size` bytes that repeat its key.
  template <std::size_t Size>
  void expect_values_follow() {
    auto keys = random<std::uint8_t>(1300, 0, 256);
    const auto values_of = [&] {
      std::vector<std::uint8_t> bytes(keys.size() * Size);
      for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = keys[i / Size] + i % Size;
      return bytes;
    };
    const auto values = checked().upload(values_of());
    sort_by_key(checked(), checked().upload(keys),
                values.template as<std::array<std::uint8_t, Size>>());
    std::ranges::sort(keys);
    EXPECT_EQ(values.download(), values_of());
  }
};
CUKILN_INSTANTIATE_ON_BOTH_DEVICES(Sorts);

TEST_P(Sorts, OrderEveryNumberTypeEitherWayAndKeepTheBitsOfZerosAndNaNs) {
  const Imposed plan(short_tiles);
  expect_stable_either_way<bool, char, std::uint8_t, std::int16_t, int, unsigned, std::int64_t,
                           std::uint64_t, Float8E4M3, Float8E5M2, Half, BFloat16, float, double>(
      700);
}

TEST_P(Sorts, AreStableForFewKeys) {
  for (const std::size_t count : {1, 2, 7, 8, 448, 449, 1792, 1793, 3600}) {
    expect_stable<float>(count, false);
  }
  expect_stable<double>(100, true);
}

TEST_P(Sorts, MergeAnyNumberOfRuns) {
  const Imposed plan(MergePlan{.threads = 64, .items = 1});
  for (const std::size_t count : {65, 128, 129, 321, 1100})
    expect_stable<std::int16_t>(count, true);
}

TEST_P(Sorts, LookBackOverAnyNumberOfTilesWithCountsOfEitherWidth) {
  for (const int is_wide : {0, 1}) {
    RadixPlan plan = short_tiles;
    plan.is_wide = is_wide;
    const Imposed imposed(plan);
    for (const std::size_t count : {1, 576, 577, 3000}) expect_stable<int>(count, false);
  }
}

TEST_P(Sorts, OrderManyKeysByTheirOwnPlans) {
  expect_stable<float>(9'001, true);
  const std::size_t count = is_gpu() ? 3'000'001 : 130'001;
  expect_stable<std::uint16_t>(count, false, device());
  auto keys = random<std::uint8_t>(count, 0, 256);
  const auto bytes = upload_at(1, keys, device());
  sort(device(), bytes);
  std::ranges::sort(keys);
  EXPECT_EQ(bytes.download(), keys);
}

TEST_P(Sorts, MoveValuesOfAnySize) {
  expect_values_follow<3>();
  expect_values_follow<48>();
  const Imposed plan(short_tiles);
  expect_values_follow<3>();
  expect_values_follow<48>();
}

TEST_P(Sorts, OrderStructsStablyByALambdaWhoseNumbersAreArguments) {
  for (const unsigned modulus : {3U, 1000U}) {
    auto steps = random_affines(2000);
    const auto less = [&](const auto& a, const auto& b) {
      return a.shift % modulus > b.shift % modulus;
    };
    const auto buffer = upload_at(1, steps);
    sort(checked(), buffer, less);
    std::stable_sort(steps.begin(), steps.end(), less);
    EXPECT_EQ(buffer.download(), steps);
  }
}

TEST_P(Sorts, CompareOnlyTheGivenKeys) {
  const Keys keys = random_keys<unsigned>(1801);
  const auto table = checked().upload(keys.bytes).as<unsigned>();
  const auto indices = checked().upload(mapped(count_up(1801), [](int i) { return i + 1; }));
  const auto values = checked().upload(count_up(1801));
  sort_by_key(checked(), indices, values,
              [&](auto a, auto b) { return table[a - 1] < table[b - 1]; });
  EXPECT_EQ(values.download(), sorted_order(keys.numbers, false));
}

TEST_P(Sorts, GiveTheSameAtEachReplayOfAGraph) {
  const auto keys = device().allocate<std::uint16_t>(30'000);
  const auto counts = device().allocate<int>(1);
  const Graph graph(device(), [&](const Stream& stream) {
    sort(device(), keys.slice(0, 2000), std::greater<std::uint16_t>(), stream);
    sort(device(), keys, stream);
    histogram(device(), keys, counts, stream);
  });
  for (int replay = 0; replay < 2; ++replay) {
    auto values = random<std::uint16_t>(keys.size(), 0, 1000);
    keys.upload(values);
    graph.launch(Stream(device()));
    std::ranges::sort(values);
    EXPECT_EQ(keys.download(), values);
    EXPECT_EQ(counts.download()[0], std::ranges::count(values, 0));
  }
}

TEST_P(Sorts, RefuseBadArgumentsAndLeaveTheKeys) {
  const auto keys = device().upload({3, 2, 1, 0});
  sort(device(), Buffer<int>());
  EXPECT_ERROR(ArgumentError, sort_by_key(device(), keys.slice(0, 1), keys.slice(1)),
               "sort_by_key: there are 1 keys, but 3 values");
  EXPECT_ERROR(ArgumentError, sort_by_key(device(), keys.slice(0, 3), keys.slice(1)), "overlap");
  EXPECT_ERROR(ArgumentError, sort(device(), keys, [&](auto a, auto b) { return keys[a] < b; }),
               "sort: its lambda uses a buffer that overlaps the output");
  EXPECT_EQ(keys.download(), (std::vector{3, 2, 1, 0}));
}

TEST_P(Sorts, OrderMoreKeysThan32BitsCanCountOnAGpu) {
  const std::int64_t each = is_gpu() ? (1 << 24) + 3 : 300, size = 256 * each;
  if (device().free_bytes() < 3 * std::size_t(size)) GTEST_SKIP() << "needs more memory";
  const auto bytes = device().allocate<std::uint8_t>(size);
  device().parallel_for(size, [&](auto i) { bytes[i] = i * 77; });
  sort(device(), bytes);
  const auto is_wrong = device().zeros<int>(1);
  device().parallel_for(size, [&](auto i) {
    CK_IF (bytes[i] != i / each) is_wrong[0] = 1;
  });
  EXPECT_EQ(is_wrong.download()[0], 0);
}

TEST(Sort, FaultsRatherThanLoseKeysToAComparisonThatIsNoOrder) {
  const Device cpu = Device::cpu({.private_context = true});
  const auto with_nans = cpu.upload(random_keys<float>(3000).bytes).as<float>();
  EXPECT_ERROR(FaultError, (sort(cpu, with_nans, std::less()), cpu.wait()),
               "comparison_is_a_strict_weak_order");
}

TEST(Sort, CountsWithinItsBoundOfScratchMemoryFrom65536Keys) {
  using namespace algorithms::sorting;
  const DeviceInfo hopper{.multiprocessors = 132, .max_threads_per_multiprocessor = 2048};
  for (const std::size_t key : {1, 2, 4, 8}) {
    for (std::size_t length = 1 << 16; length < std::size_t{1} << 36; length *= 2) {
      const Records records{{{}, key}, {}, length};
      EXPECT_LE(radix_counter_bytes(plan_radix_sort(hopper, records), records),
                0.15 * key * length);
    }
  }
}

}  // namespace
}  // namespace cukiln::test
