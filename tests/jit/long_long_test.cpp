// `int64_t` is `long` under nvcc, and was `long long` in the first release's images and names.

#include "jit/answer.hpp"

namespace cukiln::test {
namespace {

CUKILN_TEST_ANSWERS(LongLong);

Input instances(const std::string& type) {
  return Input::cuda(R"(
    template <class T> __global__ void k(int* out, T* = nullptr) { *out = 1; }
    template <class T> __device__ T value = 7;
    __global__ void keep(int* out) { *out = ++value<TYPE>; }
    template __global__ void k<TYPE>(int*, TYPE*);
    template __global__ void k<unsigned TYPE>(int*, unsigned TYPE*);)")
      .with({.defines = {{"TYPE", type}}});
}

TEST_P(LongLong, EitherSpellingFindsTheOther) {
  for (const char* type : {"long", "long long"}) {
    const Module module = device().load(build(instances(type), device().target()));
    const std::string expected = std::string("k<") + type + '>';
    for (const char* name : {"k<long>", "k<long long>", "k<int64_t>", "k<std::int64_t>",
                             "_Z1kIxEvPiPT_", "_Z1kIlEvPiPT_", "k<long long>(int*, long*)"}) {
      EXPECT_EQ(module.kernel(name).signature().name, expected) << name;
    }
    for (const char* name : {"k<uint64_t>", "_Z1kIyEvPiPT_", "_Z1kImEvPiPT_"}) {
      EXPECT_EQ(module.kernel(name).signature().name, std::string("k<unsigned ") + type + '>');
    }
    for (const char* name : {"value<long>", "value<long long>", "_Z5valueIxE", "_Z5valueIlE"}) {
      EXPECT_EQ(module.global<long>(name).download()[0], 7) << name;
    }
    EXPECT_THROW(module.kernel("_Z1kIiEvPiPT_"), NameError);
    EXPECT_NO_THROW(
        module.kernel(expected).launch({}, device().zeros<int>(1), device().zeros<long>(1)));
  }
}

TEST_P(LongLong, AnExactMatchComesFirst) {
  const Input both = Input::cuda(R"(namespace a {
    template <class T> __global__ void k(int* out) { *out = 1; }
    template <> __global__ void k<long long>(int* out) { *out = 2; } })");
  const Module module =
      device().load(build(both, device().target(), {.instantiate = {"a::k<long>"}}));
  for (const char* name : {"a::k<long>", "k<long int>", "k<int64_t>", "_ZN1a1kIlEEvPi"}) {
    EXPECT_EQ(answer_of(device(), module.kernel(name)), 1) << name;
  }
  for (const char* name : {"a::k<long long>", "k<long long int>", "_ZN1a1kIxEEvPi"}) {
    EXPECT_EQ(answer_of(device(), module.kernel(name)), 2) << name;
  }
}

Input doubling(const std::string& type) {
  return Input::cuda("__device__ " + type + " twice(" + type + " x) { return 2 * x; }", "twice.cu");
}

Input calling(const std::string& type) {
  return Input::cuda(source_for("twice(21)", "__device__ " + type + " twice(" + type + ");"));
}

TEST_P(LongLong, AnImportTakesTheOtherSpellingIfItsOwnIsNotDefined) {
  const auto library = [](const Input& source) {
    return Input::image(build(source, device().target(), {.relocatable = true}));
  };
  for (const bool lto : {false, true}) {
    EXPECT_EQ(answer({calling("long"), library(doubling("long long"))}, {.lto = lto}), 42);
    EXPECT_EQ(answer({library(calling("long long")), doubling("long")}, {.lto = lto}), 42);
  }
  const Input exact = Input::cuda("__device__ long twice(long) { return 5; }", "exact.cu");
  EXPECT_EQ(answer({calling("long"), doubling("long long"), exact}), 5);
  EXPECT_ERROR(BuildError, answer({calling("long"), doubling("unsigned long long")}),
               "twice(long)");
}

TEST(LongLongImports, AreMatchedInMachineCodeAndInArchives) {
  const Target target("sm_80");
  const Image caller = build(calling("long long"), target, {.relocatable = true});
  const Image linked = build({Input::bytes(caller.cubin(), "k.cubin"), doubling("long")}, target);
  EXPECT_TRUE(has_all(linked.log().info, {"k.cubin: takes twice(long) for twice(long long)"}));
  EXPECT_FALSE(linked.cubin().empty());

  CUKILN_NEEDS_NVCC();
  const Scratch scratch;
  scratch.nvcc("twice.o", "__device__ long twice(long x) { return 2 * x; }", "-arch=sm_75 -dc");
  scratch.shell("ar rcs lib.a twice.o");
  const Device cpu = Device::cpu();
  EXPECT_EQ(answer_of(cpu, cpu.kernel({calling("long long"), Input::file(scratch / "lib.a")})), 42);
}

}  // namespace
}  // namespace cukiln::test
