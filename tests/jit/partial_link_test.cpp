// What one kernel lacks leaves the others usable.

#include <cukiln/progress.hpp>

#include "jit/answer.hpp"
#include "support/text.hpp"

// nvJitLink leaks a little in some links that fail, though its handle is destroyed.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" const char* __lsan_default_suppressions() { return "leak:libnvJitLink.so"; }

namespace cukiln::test {
namespace {

CUKILN_TEST_ANSWERS(PartialLinks);

Input with_missing_names() {
  return Input::cuda(R"(__device__ int absent(int);
    extern __device__ int absent_table[];
    __global__ void absent_child(int*);
    __device__ __noinline__ int through(int x) { return absent(x); }
    __device__ int (*pointer)(int) = through;
    __global__ void calls(int* out) { *out = through(1); }
    __global__ void points(int* out) { *out = pointer(1); }
    __global__ void reads(int* out) { *out = absent_table[*out]; }
    __global__ void launches(int* out) { absent_child<<<1, 1>>>(out); }
    __global__ void parent(int* out) { calls<<<1, 1>>>(out); }
    __global__ void k(int* out) { *out = 42; })",
                     "some.cu");
}

void expect_refusals(const Image& image) {
  for (const char* name : {"calls", "points", "parent"}) {
    EXPECT_ERROR(BuildError, image.kernel(name), "absent(int) is used in some.cu", name);
  }
  EXPECT_ERROR(BuildError, image.kernel("reads"), "absent_table", "kernel reads");
  EXPECT_ERROR(BuildError, image.kernel("launches"), "absent_child(int*)");
  EXPECT_EQ(image.kernel("k").name, "k");
}

/// `answer_ptx`, and then kernels that no assembler takes, on lines 11 and 12.
Input with_unknown_instructions() {
  return Input::ptx(answer_ptx() +
                        ".func f() { novel.sync; }\n"
                        ".visible .entry wrong() { .reg .b32 a; add.u32 a, a, %r9; }\n"
                        ".visible .entry calls() { call f; }\n",
                    "some.ptx");
}

TEST_P(PartialLinks, RefuseOnlyTheKernelsThatReachAnUndefinedName) {
  const Image image = build(with_missing_names(), device().target());
  expect_refusals(image);
  EXPECT_TRUE(has_all(image.log().errors, {"warning", "absent(int)"}));
  const Module module = device().load(image);
  EXPECT_EQ(answer_of(device(), module.kernel("k")), 42);
  EXPECT_ERROR(BuildError, module.kernel("calls"), "absent(int)",
               is_gpu() ? "some.cu" : "some.cu:4");
  EXPECT_ERROR(BuildError,
               build(with_missing_names(), device().target(), {.instantiate = {"reads"}}),
               "absent_table", "kernel reads");
}

TEST_P(PartialLinks, RefuseOnlyTheKernelsThatReachWhatDoesNotAssemble) {
  const Module module = device().load(build(with_unknown_instructions(), device().target()));
  EXPECT_EQ(answer_of(device(), module.kernel("k")), 42);
  EXPECT_ERROR(BuildError, module.kernel("calls"), "some.ptx:11", "kernel calls");
  EXPECT_ERROR(BuildError, module.kernel("wrong"), "some.ptx:12", "kernel wrong");
}

TEST_P(PartialLinks, TakeANewerMinorVersionThanTheAssemblerKnows) {
  const std::string version = toolkit_info().version.starts_with("12") ? "8.9" : "9.9";
  EXPECT_EQ(answer({Input::ptx(replaced(answer_ptx(), "7.0", version))}), 42);
}

TEST_P(PartialLinks, CountTheBlocksOfTheKernelsThatAreLeft) {
  const Image image = with_progress(build(with_unknown_instructions(), device().target()), "k");
  const Progress progress(device(), 3);
  const Buffer<int> out = device().zeros<int>(1);
  device().load(image).kernel("k").launch({.grid = 3}, out, progress);
  EXPECT_EQ(out.download()[0], 42);
  EXPECT_EQ(progress.done(), 3U);
}

TEST(PartialLink, GivesMachineCodeWhoseRefusalsAreSaved) {
  if (toolkit_info().device_runtime.empty()) GTEST_SKIP() << "needs libcudadevrt.a";
  for (const bool lto : {false, true}) {
    const Input other = Input::cuda("__device__ int unused() { return 0; }", "other.cu");
    const Image image = build({with_missing_names(), other}, Target("sm_80"), {.lto = lto});
    EXPECT_FALSE(image.cubin().empty());
    expect_refusals(Image::from_bytes(image.bytes()));
  }
  const Image image = build(with_unknown_instructions(), Target("sm_80"));
  EXPECT_GT(image.kernel("k").registers, 0);
  EXPECT_ERROR(BuildError, image.kernel("calls"), "some.ptx:11", "kernel calls");
  EXPECT_ERROR(BuildError, image.kernel("wrong"), "some.ptx:12", "kernel wrong");
}

TEST(PartialLink, IsMadeWholeByALaterLink) {
  const Input caller = Input::cuda(
      source_for("absent()", "__device__ int absent(); __global__ void other() {}"), "caller.cu");
  const Input definition = Input::cuda("__device__ int absent() { return 42; }");
  const Device cpu = Device::cpu();
  const Image partial = build(caller, cpu.target());
  EXPECT_EQ(answer_of(cpu, cpu.kernel({Input::image(partial), definition}, "k")), 42);
}

TEST(AssemblerErrors, InGeneratedPtxAreNoLinesOfTheSource) {
  const Input source = Input::cuda("\n__global__ void k() {\n  asm(\"novel.sync;\");\n}", "a.cu");
  const auto error_with = [&](bool line_info) {
    const Image ptx = build(source, Target("compute_80"), {.line_info = line_info});
    return thrown_by<BuildError>([&] { build(Input::image(ptx), Target("sm_80")); });
  };
  const BuildError mapped = error_with(true), unmapped = error_with(false);
  EXPECT_TRUE(std::string_view(mapped.what()).starts_with("a.cu:3: ")) << mapped.what();
  EXPECT_EQ(mapped.details().line, 3);
  EXPECT_TRUE(std::string_view(unmapped.what()).starts_with("a.cu (as PTX):")) << unmapped.what();
  EXPECT_EQ(unmapped.details().file, "a.cu (as PTX)");
  EXPECT_TRUE(has_all(unmapped.details().source_line, {"novel.sync"}));
}

}  // namespace
}  // namespace cukiln::test
