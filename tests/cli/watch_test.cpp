#include "cli/watch.hpp"

#include "cli/command.hpp"
#include "support/devices.hpp"

namespace cukiln::test {
namespace {

TEST(ProgressLine, HasTheRateAndTheTimeLeft) {
  EXPECT_EQ(cli::progress_line(250, 1000, "blocks", 2),
            "[======                  ]  25%  250 / 1000 blocks  125 a second  6.00 s left");
  EXPECT_TRUE(has_all(cli::progress_line(0, 0, "steps", 0), {"100%"}));
}

TEST(ProgressLine, GivesLongTimesAndHighRatesInLargerUnits) {
  const auto tail = [](std::uint64_t done, std::uint64_t total, double seconds) {
    const std::string line = cli::progress_line(done, total, "blocks", seconds);
    return line.substr(line.find("blocks") + 6);
  };
  EXPECT_EQ(tail(1, 2, 125.5), "  0.00797 a second  2 min 5 s left");
  EXPECT_EQ(tail(4000, 8000, 4000.5), "  1 a second  1 h 6 min left");
  EXPECT_EQ(tail(500, 10'000'000, 16), "  31.2 a second  3 d 16 h left");
  EXPECT_EQ(tail(2'500'000, UINT64_MAX, 2), "  1.25 million a second  over 99 days left");
  EXPECT_EQ(tail(5, 10, 1e-6), "");
}

TEST(ProgressLine, GuessesNoTimeAfterACancel) {
  EXPECT_TRUE(cli::progress_line(5, 1000, "blocks", 9, true).ends_with("blocks  cancelling"));
}

class Watching : public OnBothDevices {
 protected:
  Watching() {
    scratch.write("k.cu", R"(
      #include <cukiln/progress.cuh>
      __global__ void quick(int* out) { atomicAdd(out, 1); }
      __global__ void slow() { for (int i = 0; i < 10; ++i) __nanosleep(1000000); }
      __global__ void stuck(volatile int* flag) { while (*flag == 0) {} }
      __global__ void polite(cukiln::Progress p) { p.advance(3); while (!p.cancelled()) {} }
      __global__ void deaf(cukiln::Progress p, volatile int* flag) { while (*flag == 0) {} })");
  }

  /// Runs a kernel, and presses Ctrl-C `presses` times once the bar is there.
  Outcome run(const std::string& words, int presses) const {
    std::string script =
        "run k.cu --progress --device " + std::string(GetParam()) + ' ' + words + " & pid=$!; ";
    if (presses != 0) script += "until grep -q % .errors || ! kill -0 $pid; do sleep 0.02; done; ";
    for (int i = 0; i < presses; ++i) script += "kill -INT $pid; sleep 0.1; ";
    return run_cukiln(scratch, script + "wait $pid");
  }

  Scratch scratch;
};
CUKILN_INSTANTIATE_ON_BOTH_DEVICES(Watching);

TEST_P(Watching, CountsTheBlocksOfAnUnmodifiedKernel) {
  const Outcome outcome = run("-k quick --grid 10,3 --block 2 -- out:i32x1", 0);
  EXPECT_TRUE(ends_with(outcome, 0, {"100%", "30 / 30 blocks"}));
  EXPECT_TRUE(has_all(outcome.output, {"60"}));
}

TEST_P(Watching, CtrlCSkipsTheRemainingBlocks) {
  const std::string blocks = is_gpu() ? "20000000" : "2000000000";
  EXPECT_TRUE(ends_with(run("-k slow --block 32 --grid " + blocks, 1), 130, {"cancelled after"}));
}

TEST_P(Watching, CtrlCReachesAKernelThatTakesAProgress) {
  EXPECT_TRUE(ends_with(run("-k polite --grid 1 --block 1 -- progress:9", 1), 130,
                        {"cancelled after 3 of 9 steps"}));
}

TEST_P(Watching, ASecondCtrlCEndsTheProcess) {
  EXPECT_TRUE(ends_with(run("-k deaf --grid 1 --block 1 -- progress:9 in:i32=0", 2), 130));
}

TEST_P(Watching, SaysWhyItCannotCancel) {
  EXPECT_TRUE(ends_with(run("-k stuck --grid 1 --block 1 -- in:i32=0", 1), 130,
                        {"cannot be cancelled safely", "Ctrl-C ends the process"}));
}

}  // namespace
}  // namespace cukiln::test
