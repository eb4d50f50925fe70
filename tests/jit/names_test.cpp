#include "jit/answer.hpp"

namespace cukiln::test {
namespace {

CUKILN_TEST_ANSWERS(Names);

constexpr const char* many_kernels = R"(
namespace image { __global__ void blur(int* out) { *out = 1; } }
namespace sound { inline namespace v2 { __global__ void blur(int* out) { *out = 2; } } }
static __global__ void hidden(int* out) { *out = 3; }
namespace { __global__ void nameless(int* out) { *out = 4; } }
__global__ void mark(int* out) { *out = 5; }
__global__ void mark(float* out) { *out = 6; }
namespace c { extern "C" __global__ void plain(int* out) { *out = 7; } }
template <class T, int N = 8> __global__ void sized(int* out) { *out = sizeof(T) * N; }
#define DEFINE(name) extern "C" __global__ void name(int* out) { *out = 9; }
DEFINE(by_macro))";

TEST_P(Names, FindKernelsAsTheSourceSpellsThem) {
  const std::vector<std::pair<std::string, int>> names{
      {"image::blur", 1},     {"_ZN5image4blurEPi", 1},
      {"sound::v2::blur", 2}, {"hidden", 3},
      {"nameless", 4},        {"mark(int *)", 5},
      {"plain", 7},           {"c::plain", 7},
      {"sized<char>", 8},     {"sized< long long , 2+3 >", 40},
      {"by_macro", 9}};
  for (const auto& [name, expected] : names) {
    EXPECT_EQ(answer_of(device(), device().kernel(Input::cuda(many_kernels), name)), expected)
        << name;
  }
}

TEST_P(Names, SurviveRelocatableCode) {
  const Input other = Input::cuda("__device__ int f() { return 0; }", "other.cu");
  const Module module = device().load(build({Input::cuda(many_kernels), other}, device().target()));
  EXPECT_EQ(answer_of(device(), module.kernel("hidden")), 3);
  EXPECT_EQ(answer_of(device(), module.kernel("nameless")), 4);
}

TEST_P(Names, ThatAreWrongOrAmbiguousListTheCandidates) {
  const Input input = Input::cuda(many_kernels);
  EXPECT_ERROR(NameError, device().kernel(input, "hiddne"), "hiddne", "kernels:\n  hidden(int*)");
  EXPECT_ERROR(NameError, device().kernel(input, "mark"), "mark(int*)", "mark(float*)");
  EXPECT_ERROR(NameError, device().kernel(input, "blur"), "image::blur", "sound::v2::blur");
  EXPECT_ERROR(NameError, device().kernel(input), "8 kernels");
  EXPECT_ERROR(NameError, device().kernel(input, "sized"), "template");
  EXPECT_ERROR(NameError, device().kernel(input, "sized<Absent>"), "Absent", "undefined");
}

TEST(Instances, ABadNameAmongGoodOnesIsTheOneReported) {
  const BuildOptions options{.instantiate = {"sized<int>", "absent<int>", "sized<char>"}};
  EXPECT_ERROR(NameError, build(Input::cuda(many_kernels), Target("sm_80"), options),
               "no kernel 'absent<int>'", "undefined");
}

TEST(Signatures, OfOneKernelDoNotDependOnAnother) {
  CUKILN_NEEDS_CUDA("12.1");  // NVRTC 12.0 does not say which name is ambiguous.
  const Input input = Input::cuda(R"(
    __device__ void odd(int, int) {}
    extern "C" __global__ void odd(int*) {}
    extern "C" __global__ void even(float*) {})");
  EXPECT_EQ(to_string(build(input, Target("sm_80")).kernel("even")), "even(float*)");
}

TEST(Signatures, SurviveMacrosWithShortNames) {
  const Input input = Input::cuda("#define N 4\nextern \"C\" __global__ void k(T* bits) {}");
  const Image image = build(input, Target("sm_80"), {.defines = {{"T", "float"}, {"bits", "b"}}});
  EXPECT_EQ(to_string(image.kernel()), "k(float*)");
}

TEST(Signatures, KnowTheCppTypesOfExternCKernels) {
  const Image image = build(Input::cuda(many_kernels + std::string(R"(
    enum class Mode : short { a };
    struct alignas(16) Ray { float x; };
    extern "C" __global__ void all(const double* __restrict__, unsigned*, Mode, Ray, Ray*, void*,
                                   float4*, struct Incomplete*, bool) {})")),
                            Target("sm_80"));
  const Signature& all = image.kernel("all");
  EXPECT_EQ(to_string(all),
            "all(const double*, unsigned int*, Mode, Ray, Ray*, void*, float4*, "
            "Incomplete*, bool)");
  EXPECT_EQ(all.parameters[0].element, type_of<double>);
  EXPECT_EQ(all.parameters[2].type, (Type{TypeKind::integer, 2, 2}));
  EXPECT_EQ(all.parameters[3].type, (Type{TypeKind::record, 16, 16}));
  EXPECT_EQ(all.parameters[4].element, all.parameters[3].type);
  EXPECT_EQ(all.parameters[6].element, (Type{TypeKind::floating, 16, 16, 4}));
  EXPECT_EQ(to_string(image.kernel("by_macro")), "by_macro(int*)");
  EXPECT_EQ(to_string(image.kernel("plain")), "plain(int*)");
}

}  // namespace
}  // namespace cukiln::test
