// Times many plans of the radix sort and of the histogram, to choose the library's own. The
// arguments choose among `keys`, `pairs` and `histogram`.

#include <set>

#include "algorithms/plans.hpp"
#include "algorithms/sort_workload.hpp"
#include "algorithms/sorting/histogram.hpp"
#include "algorithms/sorting/sorts.hpp"

namespace cukiln::bench {
namespace {

using algorithms::Imposed;
using algorithms::sorting::HistogramPlan;
using algorithms::sorting::RadixPlan;

void tune_sort(int power, bool has_values) {
  std::printf("2^%d u32 %s, Gkeys/s\n", power, has_values ? "pairs" : "keys");
  const SortWorkload work{std::size_t{1} << power, has_values};
  const Contender turn = work.turn([&](int set) { work.sort_set(set); });
  for (const auto [threads, resident] : {std::array{256, 4}, {384, 2}, {384, 3}, {512, 2}}) {
    for (const int items : {4, 8, 12, 16, 20, 24}) {
      for (const int window : {1, 4, 8}) {
        const Imposed plan(RadixPlan{threads, items, resident, window});
        std::printf("  %d threads, %d resident, %2d items, window of %d %8.2f\n", threads, resident,
                    items, window, 1e-9 * work.size / medians({turn}, 3)[0]);
      }
    }
  }
}

void tune_histogram() {
  std::printf("histogram of bytes, GB/s\n");
  const auto words = gpu().allocate<unsigned>(1 << 28), counts = gpu().allocate<unsigned>(256);
  scramble(words);
  const Contender turn = timed([&] { histogram(gpu(), words.as<char>(), counts); }, 4);
  for (const auto [threads, resident] : {std::array{512, 2}, {512, 4}, {1024, 1}, {1024, 2}}) {
    for (const int loads : {1, 2, 4}) {
      const Imposed plan(HistogramPlan{threads, resident, loads});
      std::printf("  %4d threads, %d resident, %d loads %8.1f\n", threads, resident, loads,
                  1e-9 * words.size_bytes() / medians({turn}, 3)[0]);
    }
  }
}

}  // namespace
}  // namespace cukiln::bench

int main(int count, char** words) {
  const std::set<std::string> chosen(words + 1, words + count);
  const auto wants = [&](const char* name) { return chosen.empty() || chosen.contains(name); };
  for (const int power : {16, 20, 24, 27}) {
    if (wants("keys")) cukiln::bench::tune_sort(power, false);
    if (wants("pairs")) cukiln::bench::tune_sort(power, true);
  }
  if (wants("histogram")) cukiln::bench::tune_histogram();
}
