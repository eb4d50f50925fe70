#include "jit/answer.hpp"
#include "support/text.hpp"

namespace cukiln::test {
namespace {

CUKILN_TEST_ANSWERS(BuildErrors);

TEST_P(BuildErrors, InSourceGiveThePlaceTheLineAndTheLog) {
  const auto error = thrown_by<BuildError>([] {
    answer({Input::cuda("__global__ void k(int* out) {\n  *out = anwser;\n}\n", "typo.cu")});
  });
  EXPECT_TRUE(has_all(error.what(), {"typo.cu:2", "anwser"}));
  EXPECT_EQ(error.details().file, "typo.cu");
  EXPECT_EQ(error.details().line, 2);
  EXPECT_TRUE(has_all(error.details().log, {"anwser"}));
  if (toolkit_info().version == "12.0") return;  // That NVRTC quotes no line, and gives no column.
  EXPECT_TRUE(has_all(error.what(), {"typo.cu:2:10"}));
  EXPECT_EQ(error.details().column, 10);
  EXPECT_EQ(error.details().source_line, "  *out = anwser;");
}

TEST_P(BuildErrors, InAHeaderNameTheHeader) {
  scratch.write("sub/bad.h", "\n\nint x = ;\n");
  EXPECT_ERROR(BuildError, answer({scratch.input("a.cu", "#include \"sub/bad.h\"")}),
               scratch / "sub/bad.h:3");
  EXPECT_ERROR(BuildError, value_of("1", "#include \"absent.h\""), "source.cu:1", "absent.h", "-I");
}

TEST_P(BuildErrors, InPtxGiveThePlaceAndTheLine) {
  const auto error = thrown_by<BuildError>(
      [] { answer({Input::ptx(replaced(answer_ptx(), ", 42", ", %r9"), "bad.ptx")}); });
  EXPECT_TRUE(has_all(error.what(), {"bad.ptx:8", "%r9"}));
  EXPECT_EQ(error.details().file, "bad.ptx");
  EXPECT_EQ(error.details().source_line, "  st.u32 [%out], %r9;");
}

TEST_P(BuildErrors, PtxThatIsTooNewNamesItsVersion) {
  EXPECT_ERROR(BuildError, answer({Input::ptx(replaced(answer_ptx(), "7.0", "19.9"))}), "19.9",
               "newe");
}

TEST_P(BuildErrors, ATruncatedPtxFileIsRefused) {
  const std::string whole = answer_ptx();
  for (std::size_t size = 5; size < whole.size() - 2; size += 9) {
    EXPECT_ERROR(Error, answer({Input::ptx(whole.substr(0, size), "cut.ptx")}), "cut.ptx");
  }
}

TEST_P(BuildErrors, KnownDeadEndsGetTheWayOut) {
  EXPECT_ERROR(
      BuildError,
      value_of("1; child<<<1, 1>>>(); cudaDeviceSynchronize()", "__global__ void child() {}"),
      "cudaStreamTailLaunch");
  EXPECT_ERROR(NameError,
               device().kernel(Input::cuda("template <class T> __global__ void f(T) {}")),
               "template", "f<float>");
  EXPECT_ERROR(NameError, device().kernel(Input::cuda("__device__ void f() {}", "lib.cu")),
               "lib.cu has no kernel");
}

TEST_P(BuildErrors, WarningsAreInTheLogAndNotThrown) {
  CUKILN_NEEDS_CUDA("12.3");
  const Image image = build(Input::cuda(source_for("1; int unused", "#include <limits>"), "w.cu"),
                            device().target());
  EXPECT_TRUE(has_all(image.log().errors, {"w.cu:2", "unused"}));
  EXPECT_FALSE(contains(image.log().errors, "macro")) << image.log().errors;
}

TEST(Targets, AMismatchNamesBothSides) {
  const Input for_hopper =
      Input::ptx(replaced(replaced(answer_ptx(), "sm_75", "sm_90"), "7.0", "7.8"));
  EXPECT_ERROR(BuildError, build(for_hopper, Target("sm_80")), "90", "sm_80");
  EXPECT_ERROR(BuildError, build(Input::cuda(source_for("1")), Target("sm_35")), "sm_35",
               "CUDA " + toolkit_info().version);
  EXPECT_ERROR(ArgumentError, Target("90"), "'90'", "sm_90");
}

TEST(Targets, AGpuNewerThanTheToolkitGetsPtx) {
  const Image image = build(Input::cuda(source_for("1")), Target("sm_990"));
  EXPECT_TRUE(image.cubin().empty());
  EXPECT_EQ(image.ptx().size(), 1U);
}

TEST(Targets, CodeThatNeedsAnArchitecturesOwnFeaturesGetsThem) {
  const Input plain = Input::cuda(source_for("1"), "plain.cu");
  const Input fence = Input::cuda(
      R"(__global__ void fence() { asm volatile("wgmma.fence.sync.aligned;"); })", "fence.cu");
  EXPECT_EQ(build(plain, Target("sm_90")).target().name(), "sm_90");
  EXPECT_EQ(build(fence, Target("sm_90")).target().name(), "sm_90a");
  EXPECT_EQ(build({plain, fence}, Target("sm_90")).target().name(), "sm_90a");
  EXPECT_EQ(build({plain, fence}, Target("sm_90"), {.lto = true}).target().name(), "sm_90a");
  EXPECT_ERROR(BuildError, build(fence, Target("sm_80")), "wgmma", "sm_80");
}

}  // namespace
}  // namespace cukiln::test
