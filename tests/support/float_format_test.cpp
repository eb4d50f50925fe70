#include "support/float_format.hpp"

#include <cukiln/narrow_types.hpp>

#include <gtest/gtest.h>

#include <bit>
#include <cfenv>
#include <cmath>
#include <random>

namespace cukiln {
namespace {

TEST(Half, HasTheEncodingsOfIeee754) {
  EXPECT_EQ(Half(1.0).bits, 0x3C00);
  EXPECT_EQ(Half(-0.0).bits, 0x8000);
  EXPECT_EQ(Half(65504.0).bits, 0x7BFF);
  EXPECT_EQ(Half(65519.9).bits, 0x7BFF);
  EXPECT_EQ(Half(65520.0).bits, 0x7C00);
  EXPECT_EQ(Half(0x1p-24).bits, 0x0001);
  EXPECT_EQ(Half(0x1p-25).bits, 0x0000);
  EXPECT_TRUE(std::isnan(static_cast<float>(Half(std::nan("")))));
}

TEST(BFloat16, IsTheUpperHalfOfAFloat) {
  for (std::uint32_t bits = 0; bits < 0x7F80; ++bits) {
    const auto value = std::bit_cast<BFloat16>(static_cast<std::uint16_t>(bits));
    ASSERT_EQ(static_cast<float>(value), std::bit_cast<float>(bits << 16));
  }
}

template <class T>
void expect_nearest_with_ties_to_even(std::uint16_t largest) {
  for (std::uint16_t bits = 0; bits < largest; ++bits) {
    const double low = std::bit_cast<T>(static_cast<decltype(T::bits)>(bits));
    const double high = std::bit_cast<T>(static_cast<decltype(T::bits)>(bits + 1));
    const double middle = (low + high) / 2;
    ASSERT_EQ(T(low).bits, bits);
    ASSERT_EQ(T(std::nextafter(middle, low)).bits, bits);
    ASSERT_EQ(T(middle).bits, bits + bits % 2);
    ASSERT_EQ(T(std::nextafter(middle, high)).bits, bits + 1);
  }
}

TEST(Half, RoundsToNearestWithTiesToEven) { expect_nearest_with_ties_to_even<Half>(0x7BFF); }

TEST(BFloat16, RoundsToNearestWithTiesToEven) {
  expect_nearest_with_ties_to_even<BFloat16>(0x7F7F);
}

// The values are those of the OCP specifications of 8-bit and microscaling formats.
TEST(Float8, HasTheEncodingsOfItsSpecificationAndSaturates) {
  EXPECT_EQ(Float8E4M3(1.0).bits, 0x38);
  EXPECT_EQ(Float8E4M3(0x1p-9).bits, 0x01);
  EXPECT_EQ(Float8E4M3(448.0).bits, 0x7E);
  EXPECT_EQ(Float8E4M3(-1e9).bits, 0xFE);
  EXPECT_EQ(Float8E4M3(INFINITY).bits, 0x7E);
  EXPECT_TRUE(std::isnan(static_cast<float>(Float8E4M3(NAN))));
  EXPECT_EQ(Float8E5M2(1.0).bits, 0x3C);
  EXPECT_EQ(Float8E5M2(0x1p-16).bits, 0x01);
  EXPECT_EQ(static_cast<float>(Float8E5M2(1e9)), 57344);
  expect_nearest_with_ties_to_even<Float8E4M3>(0x7E);
  expect_nearest_with_ties_to_even<Float8E5M2>(0x7B);
}

TEST(FourBitPairs, HoldTheFirstInTheLowBitsAndSaturate) {
  const std::array values{0.0F, 0.5F, 1.0F, 1.5F, 2.0F, 3.0F, 4.0F, 6.0F};
  for (int code = 0; code < 8; ++code) {
    const Float4E2M1x2 pair(values[code], -values[code]);
    EXPECT_EQ(pair.bits, code | (code + 8) << 4);
    EXPECT_EQ(std::pair(pair[0], pair[1]), std::pair(values[code], -values[code]));
  }
  EXPECT_EQ(Float4E2M1x2(2.5, 100).bits, 0x74);
  EXPECT_EQ(Int4x2(-1, 3).bits, 0x3F);
  EXPECT_EQ(std::pair(Int4x2(-9, 8)[0], Int4x2(-9, 8)[1]), std::pair(-8, 7));
  EXPECT_EQ(std::pair(UInt4x2(-1, 16)[0], UInt4x2(-1, 16)[1]), std::pair(0, 15));
}

TEST(Format, RoundsInEachDirectionAsTheHostDoes) {
  std::mt19937_64 random(1);
  for (const auto& [mode, rounding] :
       std::vector<std::pair<int, Rounding>>{{FE_TONEAREST, Rounding::nearest_even},
                                             {FE_TOWARDZERO, Rounding::zero},
                                             {FE_DOWNWARD, Rounding::down},
                                             {FE_UPWARD, Rounding::up}}) {
    std::fesetround(mode);
    for (int i = 0; i < 20'000 && !HasFailure(); ++i) {
      const volatile std::uint64_t whole =
          (random() >> random() % 64 << random() % 8) | 1U << i % 12;
      const volatile double wide = std::ldexp(static_cast<double>(static_cast<std::int64_t>(whole)),
                                              static_cast<int>(random() % 400) - 250);
      EXPECT_EQ(f32_format.encode(double{wide}, rounding),
                std::bit_cast<std::uint32_t>(static_cast<float>(wide)));
      EXPECT_EQ(f32_format.encode_integer(false, whole, rounding),
                std::bit_cast<std::uint32_t>(static_cast<float>(whole)));
      EXPECT_EQ(f64_format.encode_integer(false, whole, rounding),
                std::bit_cast<std::uint64_t>(static_cast<double>(whole)));
    }
  }
  std::fesetround(FE_TONEAREST);
}

}  // namespace
}  // namespace cukiln
