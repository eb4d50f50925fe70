#include <cukiln/lambda.hpp>
#include <cukiln/narrow_types.hpp>
#include <cukiln/texture.hpp>

#include <cmath>
#include <complex>

#include "runtime/kernels.hpp"

// As vector_types.h declares it.
struct alignas(16) float4 {  // NOLINT(readability-identifier-naming)
  float x, y, z, w;
};

struct alignas(8) int2 {  // NOLINT(readability-identifier-naming)
  int x, y;
};

namespace cukiln::test {
namespace {

constexpr const char* typed_kernels = R"(
  #include <cuda_fp16.h>
  struct Mesh { const float* vertices; int count; };
  enum class Side : unsigned char { left, right };
  template <class T> __global__ void store(T* out, T value) { *out = value; }
  template __global__ void store(int*, int);
  template __global__ void store(unsigned char*, unsigned char);
  template __global__ void store(unsigned long long*, unsigned long long);
  template __global__ void store(bool*, bool);
  template __global__ void store(float*, float);
  template __global__ void store(__half*, __half);
  template __global__ void store(float4*, float4);
  extern "C" __global__ void scale(float* out, const float* in, float by) { *out = *in * by; }
  __global__ void loose(char*, void*) {}
  __global__ void last(float* out, Mesh mesh) { *out = mesh.vertices[mesh.count - 1]; }
  __global__ void side(Side* out, Side side) { *out = side; })";

class KernelArguments : public WithKernels {
 protected:
  static Kernel typed(const std::string& name) {
    return device().load(build(Input::cuda(typed_kernels), device().target())).kernel(name);
  }

  /// What a parameter of type T receives.
  template <class T, class Given>
  static T received(Given given) {
    const Buffer<T> out = device().zeros<T>(1);
    typed(instance("store", {type_name<T>()})).launch({}, out, given);
    return out.download()[0];
  }

  struct Mesh {
    DevicePointer<const float> vertices;
    int count;
  };
};
CUKILN_INSTANTIATE_ON_BOTH_DEVICES(KernelArguments);

TEST_P(KernelArguments, AScalarConvertsWhenItsValueFits) {
  EXPECT_EQ(received<int>(std::size_t{2147483647}), 2147483647);
  EXPECT_EQ(received<int>(-2147483648LL), INT32_MIN);
  EXPECT_EQ(received<int>(3.0), 3);
  EXPECT_EQ(received<unsigned char>(255), 255);
  EXPECT_EQ(received<unsigned long long>(7), 7U);
  EXPECT_EQ(received<bool>(1), true);
  EXPECT_EQ(received<float>(0.1), 0.1F);
  EXPECT_EQ(received<float>(16777216), 16777216.0F);
  EXPECT_TRUE(std::isnan(received<float>(std::nan(""))));
  EXPECT_EQ(received<Half>(1.5).bits, 0x3E00);
}

TEST_P(KernelArguments, AScalarThatDoesNotFitIsRefused) {
  EXPECT_ERROR(ArgumentError, received<int>(1LL << 40), "store<int>", "argument 2",
               "1099511627776");
  EXPECT_ERROR(ArgumentError, received<int>(2147483648U), "2147483648");
  EXPECT_ERROR(ArgumentError, received<int>(2.5), "2.5", "int");
  EXPECT_ERROR(ArgumentError, received<unsigned long long>(-1), "-1");
  EXPECT_ERROR(ArgumentError, received<bool>(2), "bool");
  EXPECT_ERROR(ArgumentError, received<float>(1e39), "1e+39");
  EXPECT_ERROR(ArgumentError, received<float>(16777217), "16777217");
}

TEST_P(KernelArguments, TheCountMustMatch) {
  EXPECT_ERROR(ArgumentError, typed("scale").launch({}, nullptr, nullptr),
               "scale(float*, const float*, float) takes 3 arguments, but was given 2");
}

TEST_P(KernelArguments, ElementsAndConstnessAreCheckedAlsoForExternC) {
  const Kernel scale = typed("scale");
  const Buffer<float> x = device().upload({3.0F});
  const Buffer<const float> fixed = x;
  EXPECT_ERROR(ArgumentError, scale.launch({}, x, device().zeros<double>(1), 1),
               "scale: argument 2 is Buffer<double>, but the parameter is const float*");
  EXPECT_ERROR(ArgumentError, scale.launch({}, x.as<int>(), x, 1), "Buffer<int>");
  EXPECT_ERROR(ArgumentError, scale.launch({}, fixed, x, 1), "Buffer<const float>", "write");
  EXPECT_ERROR(ArgumentError, scale.launch({}, x, 1, 1), "argument 2 is int");
  EXPECT_ERROR(ArgumentError, scale.launch({}, x, x, x), "argument 3 is Buffer<float>");
  EXPECT_ERROR(ArgumentError, typed("store<int>").launch({}, x.as<unsigned>(), 1), "unsigned");
  scale.launch({}, x, fixed, 2);
  EXPECT_EQ(x.download()[0], 6);
}

TEST_P(KernelArguments, CharTakesEitherSignAndVoidAnything) {
  const Buffer<double> any = device().zeros<double>(1);
  typed("loose").launch({}, any.as<signed char>(), any);
  typed("loose").launch({}, any.as<unsigned char>(), nullptr);
  EXPECT_ERROR(ArgumentError, typed("loose").launch({}, any, any), "char*");
}

TEST_P(KernelArguments, VectorsAreReinterpretedOnlyOnPurpose) {
  const Buffer<float> x = device().zeros<float>(4);
  EXPECT_ERROR(ArgumentError, typed("store<float4>").launch({}, x, float4{}), "float4*");
  typed("store<float4>").launch({}, x.as<float4>(), float4{1, 2, 3, 4});
  EXPECT_THAT(x.download(), testing::ElementsAre(1, 2, 3, 4));
}

TEST_P(KernelArguments, StructsGoByValueCheckedBySizeAndAlignment) {
  const Buffer<float> out = device().zeros<float>(1), vertices = device().upload({1.0F, 2.0F});
  typed("last").launch({}, out, Mesh{vertices.pointer(), 2});
  EXPECT_EQ(out.download()[0], 2);
  EXPECT_ERROR(ArgumentError, typed("last").launch({}, out, std::array<long, 3>{}), "24 bytes",
               "Mesh");
  EXPECT_ERROR(ArgumentError, typed("last").launch({}, out, std::array<int, 4>{}), "aligned to 4");
  EXPECT_ERROR(ArgumentError, typed("last").launch({}, out, 1), "Mesh");
}

TEST_P(KernelArguments, EnumsGoAsTheirIntegers) {
  enum class Side : unsigned char { left, right };
  const Buffer<Side> out = device().zeros<Side>(1);
  typed("side").launch({}, out, Side::right);
  EXPECT_EQ(out.download()[0], Side::right);
}

TEST_P(KernelArguments, PtxIsCheckedAsFarAsItTells) {
  const Image image = build(Input::cuda(typed_kernels), Target("compute_75"));
  const Module module =
      device().load(build(Input::ptx(std::string(image.ptx()[0].text)), device().target()));
  const Buffer<float> x = device().upload({3.0F});
  EXPECT_ERROR(ArgumentError, module.kernel("store<int>").launch({}, x, 1), "int*");
  EXPECT_ERROR(ArgumentError, module.kernel("scale").launch({}, x, x, x), "argument 3");
  module.kernel("scale").launch({}, x, x, 2);
  module.kernel("last").launch({}, x, Mesh{x.pointer(), 1});
  EXPECT_EQ(x.download()[0], 6);
}

TEST_P(KernelArguments, AListBuiltAtRunTimeIsCheckedAndReusable) {
  const Kernel scale = typed("scale");
  const Buffer<float> x = device().upload({3.0F});
  const Parameter& first = scale.signature().parameters[0];
  Arguments list;
  {
    const long two = 2;
    list.add(RuntimeBuffer{first.element, x.as<std::byte>()}).add(device().upload({5.0F}));
    list.add(RuntimeValue{type_of<long>, &two});
  }
  scale.launch({}, list);
  EXPECT_EQ(x.download()[0], 10);
  scale.launch(cover(1), list.set(2, 0.5));
  EXPECT_EQ(x.download()[0], 2.5);
  EXPECT_ERROR(ArgumentError, scale.launch({}, list.set(1, x.as<int>())), "Buffer<int>");
  EXPECT_ERROR(ArgumentError, list.set(3, 1), "index 3");
}

TEST_P(KernelArguments, RawPointersArePassedAsTheDriverTakesThem) {
  const Buffer<int> out = device().zeros<int>(1);
  int* address = out.pointer().native();
  int value = 42;
  std::array<void*, 2> raw{&address, &value};
  typed("store<int>").launch({}, raw.data());
  EXPECT_EQ(out.download()[0], 42);
}

TEST_P(KernelArguments, ABufferOrAStreamOfAnotherDeviceIsRefused) {
  const Device other = Device::cpu({.private_context = true});
  EXPECT_ERROR(ArgumentError, typed("store<int>").launch({}, other.zeros<int>(1), 1),
               "another Device");
  EXPECT_ERROR(ArgumentError, typed("store<int>").launch({.stream = Stream(other)}, nullptr, 1),
               "another Device");
}

TEST_P(KernelArguments, ComplexNumbersAndVectorsGoByTheKindOfTheirParts) {
  const Module module = device().load(build(Input::cuda(R"(
    namespace lib { template <class T> struct alignas(2 * sizeof(T)) complex { T re, im; }; }
    __global__ void sum(float* out, const lib::complex<float>* in, lib::complex<float> z) {
      *out = in->re + in->im + z.re + z.im;
    }
    __global__ void pairs(float2*, int2*, float4*) {}
    __global__ void bytes(uchar2) {})"),
                                            device().target()));
  using Complex = std::complex<float>;
  struct alignas(8) Own {
    float re, im;
  };
  const auto out = device().zeros<float>(1);
  const auto numbers = device().upload(std::vector{Complex(1, 2), Complex(0, 0)});
  const Kernel sum = module.kernel("sum"), pairs = module.kernel("pairs");
  sum.launch({}, out, numbers, Complex(3, 4));
  EXPECT_EQ(out.download()[0], 10);
  sum.launch({}, out, numbers.as<Own>(), Own{5, 6});
  EXPECT_EQ(out.download()[0], 14);
  EXPECT_ERROR(ArgumentError, sum.launch({}, out, numbers.as<int2>(), Own{}), "int2",
               "complex<float>");
  EXPECT_ERROR(ArgumentError, sum.launch({}, out, numbers, int2{}), "int2", "complex<float>");
  EXPECT_ERROR(ArgumentError, sum.launch({}, out, numbers.as<std::complex<double>>(), Own{}),
               "complex<double>", "complex<float>");

  pairs.launch({}, numbers, numbers.as<Own>(), nullptr);
  EXPECT_ERROR(ArgumentError, pairs.launch({}, nullptr, numbers, nullptr), "complex<float>",
               "int2");
  EXPECT_ERROR(ArgumentError,
               pairs.launch({}, nullptr, nullptr, numbers.as<std::complex<double>>()),
               "complex<double>", "float4");
  EXPECT_ERROR(ArgumentError, module.kernel("bytes").launch({}, Half(1.0F)), "__half", "uchar2");
}

TEST_P(KernelArguments, AnyUnsignedIntegerOf64BitsTakesATexture) {
  const Texture texture(device().allocate_2d<float>(4, 4));
  EXPECT_NO_THROW(compiled("__global__ void k(unsigned long) {}").launch({}, texture));
  EXPECT_ERROR(ArgumentError, compiled("__global__ void k(long) {}").launch({}, texture),
               "Texture");
}

TEST_P(KernelArguments, Fp8IsCheckedByItsFormatAndRoundsAsCudasOwn) {
  const Kernel narrow = device().kernel(Input::cuda(R"(#include <cuda_fp8.h>
    __global__ void narrow(__nv_fp8_e4m3* a, __nv_fp8_e5m2* b, const float* x, __nv_fp8_e4m3 by) {
      a[threadIdx.x] = __nv_fp8_e4m3(x[threadIdx.x] * float(by));
      b[threadIdx.x] = __nv_fp8_e5m2(x[threadIdx.x] * float(by));
    })"));
  const std::vector<float> values{0.3F, -17, 1e-3F, 230, 1e6F, -1e-7F, 0.53125F, 7};
  const auto x = device().upload(values);
  const auto a = device().allocate<Float8E4M3>(8);
  const auto b = device().allocate<Float8E5M2>(8);
  const Float8E4M3 two(2.0);
  narrow.launch({.block = 8}, a, b, x, two);
  device().parallel_for(1, [&](auto i) { a[i].bits = a[i].bits + 0; });
  for (std::size_t i = 0; i < values.size(); ++i) {
    EXPECT_EQ(a.download()[i].bits, Float8E4M3(2 * values[i]).bits) << values[i];
    EXPECT_EQ(b.download()[i].bits, Float8E5M2(2 * values[i]).bits) << values[i];
  }
  EXPECT_ERROR(ArgumentError, narrow.launch({}, b, b, x, two), "Buffer<__nv_fp8_e5m2>",
               "__nv_fp8_e4m3*");
  EXPECT_ERROR(ArgumentError, narrow.launch({}, a, b, x, Float8E5M2(2.0)), "argument 4");
  EXPECT_ERROR(ArgumentError, narrow.launch({}, a.as<Int4x2>(), b, x, two), "Int4x2");
  EXPECT_EQ(type_name<Float8E4M3>(), "__nv_fp8_e4m3");
  struct OwnByte {
    std::uint8_t bits;
  };
  narrow.launch({}, a.as<OwnByte>(), b, x, OwnByte{0});
  EXPECT_EQ(a.download()[0].bits, 0);
}

}  // namespace
}  // namespace cukiln::test
