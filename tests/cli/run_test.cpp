#include <nlohmann/json.hpp>
#include <numeric>

#include "cli/command.hpp"
#include "cli/npy.hpp"
#include "support/devices.hpp"

namespace cukiln::test {
namespace {

using nlohmann::json;

constexpr const char* kernels = R"(
#include <cuda_bf16.h>
#include <cuda_fp16.h>
template <class T> __global__ void store(T* out, T value) { *out = value; }
template <class T> __global__ void keep(T*) {}
extern "C" __global__ void saxpy(float a, const float* x, float* y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}
struct Pair { int a, b; };
__global__ void parts(float4* v, Pair p, bool* flags, const int* none) {
  v->w = p.a * p.b + flags[0] + (none == nullptr);
}
__global__ void speak(int* out) { printf("hello %d\n", *out = 5); }
__global__ void insist(int n) { assert(n > 0); }
__global__ void hoard(int* out) { *out = malloc(32 << 20) != nullptr; })";

class Run : public OnBothDevices {
 protected:
  Run() { scratch.write("k.cu", kernels); }

  Outcome run(const std::string& kernel, const std::string& arguments,
              const std::string& options = "--grid 1 --block 1") const {
    return run_cukiln(scratch, "run k.cu -k '" + kernel + "' --device " + GetParam() + ' ' +
                                   options + " -- " + arguments);
  }

  json values(const std::string& kernel, const std::string& arguments) const {
    const Outcome outcome = run(kernel, arguments, "--json --grid 1 --block 1");
    EXPECT_TRUE(ends_with(outcome, 0));
    return json::parse(outcome.output)["outputs"][0]["values"];
  }

  Scratch scratch;
};
CUKILN_INSTANTIATE_ON_BOTH_DEVICES(Run);

TEST_P(Run, PrintsOneJsonObject) {
  const Outcome outcome =
      run("saxpy", "2.5 in:f32x3=iota inout:f32=1,1,-1 3", "--json --grid 2 --block 2");
  const json outputs = json::parse(R"([{"index": 2, "type": "f32", "values": [1, 3.5, 4]}])");
  EXPECT_EQ(json::parse(outcome.output),
            json({{"device", device().info().id}, {"outputs", outputs}}));
}

TEST_P(Run, AbbreviatesLongBuffersAndReportsTimes) {
  const Outcome outcome =
      run("saxpy", "0.5 in:f32x100=iota out:f32x10x10 100", "--time --grid 4 --block 32");
  EXPECT_EQ(outcome.output,
            "2: f32[10, 10] = 0, 0.5, 1, 1.5, 2, 2.5, 3, 3.5, …, 48, 48.5, 49, 49.5\n");
  EXPECT_TRUE(ends_with(outcome, 0, {"built and loaded in", "ran in"}));
}

TEST_P(Run, KeepsEveryValueExact) {
  EXPECT_EQ(values("store<unsigned long>", "out:u64x1 18446744073709551615")[0], UINT64_MAX);
  EXPECT_EQ(values("store<long>", "out:i64x1 -9223372036854775808")[0], INT64_MIN);
  EXPECT_EQ(values("store<__half>", "out:f16x1 0.1")[0], 0x1.998p-4);
  EXPECT_EQ(values("keep<__nv_bfloat16>", "inout:bf16=0.1")[0], 0x1.9ap-4);
  EXPECT_EQ(values("keep<float>", "inout:f32=0.1,nan,-inf,1e-45,0x10,2.5f"),
            json({double{0.1F}, "NaN", "-Infinity", 0x1p-149, 16, 2.5}));
}

TEST_P(Run, RandomValuesAreSeededAndWithinTheUnitInterval) {
  const auto drawn = values("keep<float>", "inout:f32x1000=random").get<std::vector<double>>();
  EXPECT_EQ(json(drawn), values("keep<float>", "inout:f32x1000=random"));
  EXPECT_THAT(drawn, testing::Each(testing::AllOf(testing::Ge(0), testing::Lt(1))));
  EXPECT_NEAR(std::accumulate(drawn.begin(), drawn.end(), 0.0), 500, 50);
}

TEST_P(Run, SpellsVectorsStructsBooleansAndNull) {
  EXPECT_EQ(values("parts", "out:f32x4 i32:5,8 in:u8=true null"), json({0, 0, 0, 42}));
  EXPECT_TRUE(ends_with(run("parts", "out:f32x3 i32:5,8 in:u8=1 null"), 2, {"12 bytes", "float4"}));
  EXPECT_TRUE(ends_with(run("parts", "out:f32x4 i32:5,8,9 in:u8=1 null"), 2, {"12 bytes", "Pair"}));
}

TEST_P(Run, ReadsAndSavesNumPyAndRawFiles) {
  scratch.write("x y.npy", read_file("cli/npy/version1.npy"));
  ASSERT_TRUE(ends_with(run("saxpy", "2 'in:x y.npy' 'inout:x y.npy' 24",
                            "--grid 1 --block 32 --save 2=y.npy --save 1=x.bin"),
                        0));
  const cli::Array saved = cli::read_npy(read_file(scratch / "y.npy"), "y.npy");
  EXPECT_THAT(saved.shape, testing::ElementsAre(2, 3, 4));
  EXPECT_EQ(std::get<double>(saved[23]), 69);
  EXPECT_EQ(values("keep<float>", "inout:f32=@x.bin")[23], 23);
}

TEST_P(Run, WhatTheKernelPrintsStaysOutOfTheJson) {
  EXPECT_EQ(run("speak", "out:i32x1").output, "hello 5\n0: i32[1] = 5\n");
  const Outcome outcome = run("speak", "out:i32x1", "--json --grid 1 --block 1");
  EXPECT_TRUE(json::accept(outcome.output)) << outcome.output;
  EXPECT_TRUE(ends_with(outcome, 0, {"hello 5\n"}));
}

TEST_P(Run, SetsTheDevicesLimits) {
  EXPECT_EQ(run("hoard", "out:i32x1").output, "0: i32[1] = 0\n");
  EXPECT_EQ(run("hoard", "out:i32x1", "--grid 1 --block 1 --heap 128M").output, "0: i32[1] = 1\n");
}

TEST_P(Run, TheStatusSaysWhatKindOfThingFailed) {
  EXPECT_TRUE(ends_with(run("saxyp", ""), 1, {"saxyp", "saxpy("}));
  EXPECT_TRUE(ends_with(run("speak", "in:absent.npy"), 1, {"absent.npy", "No such file"}));
  EXPECT_TRUE(ends_with(run("speak", "in:i32x1000000000000000=iota"), 1, {"out of memory"}));
  EXPECT_TRUE(ends_with(run("speak", ""), 2, {"speak(int*) takes 1 argument", "given 0"}));
  EXPECT_TRUE(ends_with(run("speak", "out:u32x1"), 2, {"unsigned int", "int*"}));
  EXPECT_TRUE(ends_with(run("speak", "3"), 2, {"argument 1", "int*"}));
  EXPECT_TRUE(ends_with(run("insist", "2.5"), 2, {"2.5", "does not fit", "int"}));
  EXPECT_TRUE(ends_with(run("insist", "0"), 3, {"n > 0", "k.cu:15"}));
}

TEST_P(Run, WrongSyntaxIsNamedBeforeAnythingIsBuilt) {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"abc", "no number"},           {"in:f33=1", "'f33' is not a type"},
      {"in:f32x4", "needs values"},   {"in:f32=iota", "needs a count"},
      {"in:f32x4=1,2", "count is 4"}, {"in:u8=256", "does not fit u8"},
      {"in:f32=1,,2", "'' is not"},   {"out:f32", "needs a count"},
      {"out:f32x-1", "not a count"},  {"out:f32x2=1", "inout:"},
      {"f32:1e39", "does not fit"},   {"i64:-9223372036854775809", "does not fit"},
      {"x.npy", "write in:x.npy"},    {"--json", "before the --"}};
  for (const auto& [text, reason] : mistakes) {
    EXPECT_TRUE(ends_with(run("absent", text), 2, {text, reason}));
  }
  EXPECT_TRUE(ends_with(run("absent", "", "--grid 0 --block 1"), 2, {"--grid"}));
  EXPECT_TRUE(ends_with(run("absent", "", "--grid 1 --block 1,2,3,4"), 2, {"--block"}));
  EXPECT_TRUE(ends_with(run("absent", "1", "--grid 1 --block 1 --save 0=a"), 2, {"no buffer"}));
}

TEST_P(Run, ChecksVectorsAndComplexNumbersByTheirParts) {
  scratch.write("k.cu", R"(template <class T> struct complex { T re, im; };
    __global__ void k(float* out, float2 v, complex<float> z, const complex<float>* in) {
      *out = v.x + v.y + z.re + z.im + in->re + in->im;
    })");
  scratch.write("zeros.bin", std::string(8, '\0'));
  EXPECT_EQ(values("k", "out:f32x1 f32:1,2 f32:3,4 in:f32=5,6"), json({21}));
  EXPECT_EQ(values("k", "out:f32x1 f32:1,2 f32:3,4 in:u8=@zeros.bin"), json({10}));
  EXPECT_TRUE(ends_with(run("k", "out:f32x1 i32:1,2 f32:3,4 null"), 2, {"float2", "2 of f32"}));
  EXPECT_TRUE(ends_with(run("k", "out:f32x1 f32:1,2 f64:3 null"), 2, {"complex<float>"}));
  for (const std::string buffer : {"in:f64=1,2", "in:i32=1,2", "in:u8x8=1"}) {
    EXPECT_TRUE(ends_with(run("k", "out:f32x1 f32:1,2 f32:3,4 " + buffer), 2, {"complex<float>"}));
  }
}

TEST_P(Run, SavesOverNoInputButAnInoutBuffersOwn) {
  const std::string shape = "--grid 1 --block 1 --save ";
  ASSERT_TRUE(ends_with(run("saxpy", "1 in:f32=2 out:f32x1 1", shape + "2=X.NPY"), 0));
  const std::string saved = read_file(scratch / "X.NPY");
  EXPECT_TRUE(cli::is_npy(saved));
  for (const std::string file : {"./k.cu", "X.NPY"}) {
    EXPECT_TRUE(ends_with(run("saxpy", "1 in:X.NPY out:f32x1 1", shape + "2=" + file), 2,
                          {file, "is an input"}));
  }
  EXPECT_EQ(read_file(scratch / "k.cu"), kernels);
  EXPECT_TRUE(ends_with(run("saxpy", "1 in:f32=5 inout:X.NPY 1", shape + "2=X.NPY"), 0));
  EXPECT_EQ(values("keep<float>", "inout:X.NPY"), json({7}));
  EXPECT_TRUE(ends_with(run("keep<float>", "in:f32=@X.NPY"), 2, {"header", "write in:X.NPY"}));
}

TEST_P(Run, RefusesAHugeDataFileBeforeReadingIt) {
  const cli::Array one{type_of<float>, {1}, std::string(4, '\0')};
  for (const auto& [name, head] : {std::pair{"raw.bin", std::string()},
                                   {"junk.npy", "junk"},
                                   {"one.npy", cli::write_npy(one)}}) {
    std::filesystem::resize_file(scratch.write(name, head), std::uintmax_t{1} << 40);
  }
  EXPECT_TRUE(ends_with(run("keep<float>", "in:f32x4=@raw.bin"), 2, {"the count is 4"}));
  EXPECT_TRUE(ends_with(run("keep<float>", "in:junk.npy"), 1, {"not a NumPy file"}));
  EXPECT_TRUE(ends_with(run("keep<float>", "in:one.npy"), 1, {"needs 4 bytes"}));
}

}  // namespace
}  // namespace cukiln::test
