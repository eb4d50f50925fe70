#include <bit>
#include <limits>

#include "jit/answer.hpp"
#include "support/text.hpp"

namespace cukiln::test {
namespace {

CUKILN_TEST_ANSWERS(Options);

enum class Shade : char { dark = 2, light = 40 };

TEST_P(Options, FloatDefinesAreBitExact) {
  const std::vector<std::uint32_t> patterns{0x3DCCCCCD, 0x80000000, 0x00000001,
                                            0xFF7FFFFF, 0x7F800000, 0xFFC12345};
  BuildOptions options{.defines = {{"WIDE", -0.1}}};
  std::string body = "*wide = WIDE;";
  for (std::size_t i = 0; i < patterns.size(); ++i) {
    const std::string index = std::to_string(i);
    options.defines.push_back({"V" + index, std::bit_cast<float>(patterns[i])});
    body += "out[" + index + "] = V" + index + ";";
  }
  const Buffer<float> out = device().zeros<float>(patterns.size());
  const Buffer<double> wide = device().zeros<double>(1);
  const Input input = Input::cuda("__global__ void k(float* out, double* wide) {" + body + "}");
  device().kernel(input, "k", options).launch({}, out, wide);
  EXPECT_EQ(out.as<std::uint32_t>().download(), patterns);
  EXPECT_EQ(wide.download()[0], -0.1);
}

TEST_P(Options, DefinesTakeTypesIntegersAndText) {
  const BuildOptions options{.defines = {{"T", type_name<std::int16_t>()},
                                         {"LOW", std::numeric_limits<std::int64_t>::min()},
                                         {"MINUS", -3},
                                         {"ON"},
                                         {"TWICE(x)", "(2 * (x))"},
                                         {"TEXT", "\"a, b\""}}};
  EXPECT_EQ(value_of("sizeof(T) + (LOW < 0) -MINUS + ON + TWICE(15) + sizeof(TEXT)", "", options),
            42);
}

TEST_P(Options, OfAnInputAddUp) {
  const Input first = Input::cuda("#include <a.h>\n" + source_for("A + B"))
                          .with({.defines = {{"B", 1}}, .headers = {{"a.h", "#define A 40"}}});
  EXPECT_EQ(answer({first.with({.defines = {{"B", 2}}})}), 42);
}

TEST_P(Options, ALaterWithOverridesAnEarlierOneHoweverItIsSpelt) {
  const Input source = Input::cuda(source_for("A"));
  EXPECT_EQ(answer({source.with({.flags = {"-DA=1"}}).with({.defines = {{"A", 42}}})}), 42);
  EXPECT_EQ(answer({source.with({.defines = {{"A", 1}}}).with({.flags = {"-DA=42"}})}), 42);
}

TEST_P(Options, TemplateArgumentsComeFromTypesAndValues) {
  const Input input = Input::cuda(R"(
    namespace cukiln::test { enum class Shade : char { dark = 2, light = 40 }; }
    template <class T, int N, bool B, cukiln::test::Shade S>
    __global__ void k(int* out) { *out = sizeof(T) + N + B + int(S); })");
  const std::string name = instance("k", {type_name<unsigned long>(), -7, true, Shade::light});
  EXPECT_EQ(answer_of(device(), device().kernel(input, name)), 42);
}

TEST_P(Options, HeadersComeFromMemoryBesideTheIncluderAndFoldersInOrder) {
  scratch.write("one/c.h", "#define ONE 1");
  scratch.write("one/a.h", "#include \"c.h\"");
  scratch.write("two/c.h", "#define TWO 10");
  scratch.write("two/b.h", "#pragma once\n#include \"c.h\"\nstruct Once {};");
  scratch.write("two/a.h", "#error shadowed");
  scratch.write("two/memory.h", "#error shadowed");
  const BuildOptions options{.include_folders = {scratch / "one", scratch / "two"},
                             .headers = {{"memory.h", "#define MEMORY 31"}}};
  EXPECT_EQ(
      value_of("ONE + TWO + MEMORY",
               "#include <a.h>\n#include <b.h>\n#include \"../two/b.h\"\n#include \"memory.h\"",
               options),
      42);
}

TEST_P(Options, NvccFlagsAreTranslatedOrRefusedByName) {
  scratch.write("first.h", "#define FIRST 30");
  const BuildOptions options{.flags = {"-DA=11", "-D", "B", "-UB", "-I" + scratch.path(),
                                       "-include", "first.h", "-std=c++17", "-O3",
                                       "--use_fast_math", "-Xcompiler=-fPIC",
                                       "--expt-relaxed-constexpr", "-Xptxas=-v"}};
  EXPECT_EQ(value_of("A + FIRST + (__cplusplus == 201703L)", "#ifdef B\n#error\n#endif", options),
            42);
  EXPECT_ERROR(ArgumentError, value_of("1", "", {.flags = {"--shared"}}), "--shared");
  EXPECT_ERROR(ArgumentError, value_of("1", "", {.flags = {"-I"}}), "-I", "value");
  EXPECT_ERROR(ArgumentError, value_of("1", "", {.optimization = 7}), "7");
}

TEST_P(Options, DebugAndUnoptimisedCodeRun) {
  EXPECT_EQ(value_of("6 * 7", "", {.debug = true}), 42);
  EXPECT_EQ(value_of("6 * 7", "", {.optimization = 0}), 42);
  EXPECT_EQ(answer({Input::ptx(answer_ptx())}, {.optimization = 0, .line_info = true}), 42);
}

TEST(Assembly, ARegisterCapHoldsForSourcesAndForOneInputOfPtx) {
  const Input source = Input::cuda(R"(__global__ void k(float* x) {
    float v[64];
    for (int i = 0; i < 64; ++i) v[i] = x[i * threadIdx.x];
    for (int r = 0; r < blockDim.x; ++r)
      _Pragma("unroll") for (int i = 0; i < 64; ++i) v[i] *= v[(i + 7) % 64];
    for (int i = 0; i < 64; ++i) x[i * threadIdx.x] = v[i];
  })");
  const Target target("sm_80");
  const Image free = build(source, target);
  const Input ptx = Input::ptx(std::string(free.ptx()[0].text));
  EXPECT_GT(free.kernel().registers, 32);
  EXPECT_EQ(build(source, target, {.max_registers = 32}).kernel().registers, 32);
  EXPECT_EQ(build(ptx, target, {.max_registers = 32}).kernel().registers, 32);
  const std::vector inputs{ptx.with({.max_registers = 32}), Input::cuda("__device__ int x;")};
  if (toolkit_info().version.starts_with("12.")) {
    EXPECT_ERROR(BuildError, build(inputs, target), "set them for the whole build");
  } else {
    EXPECT_EQ(build(inputs, target).kernel().registers, 32);
  }
}

TEST(Assembly, LineInfoIsThereOnlyOnRequest) {
  const Input source = Input::cuda(source_for("1"), "lines.cu");
  EXPECT_FALSE(contains(build(source, Target("sm_80")).ptx()[0].text, ".loc"));
  const Image image = build(source, Target("sm_80"), {.line_info = true});
  EXPECT_TRUE(has_all(std::string(image.ptx()[0].text), {".loc", "lines.cu"}));
}

}  // namespace
}  // namespace cukiln::test
