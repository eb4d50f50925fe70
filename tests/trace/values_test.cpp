#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "trace/lower.hpp"
#include "trace/recorder.hpp"
#include "trace/tracing.hpp"

namespace cukiln::test {
namespace {

CUKILN_TEST_TRACING(TracedValues);

template <class T>
std::uint64_t bits_of(const T& value) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  return bits;
}

template <class... Types>
struct Conversions {
  /// Whether C++ defines the conversion, and the host's goes through no second rounding.
  template <class To, class From>
  static bool is_defined(From from) {
    if constexpr (std::is_integral_v<To> && !std::is_same_v<To, bool> &&
                  !std::is_integral_v<From>) {
      return from > std::numeric_limits<To>::min() - 1.0L &&
             from < std::numeric_limits<To>::max() + 1.0L;
    }
    return true;
  }

  template <class From>
  static void check_from(const Device& device) {
    std::vector<std::byte> bytes;
    for (const double number :
         {0.0, -0.0, 1.0, -1.0, 0.4, -2.5, 127.9, 200.0, -129.0, 2049.0, 65520.0, -40000.5,
          16777217.0, 3e9, -5e12, 1.00390625 + 1e-12, 1e-6}) {
      From from{};
      if constexpr (std::is_integral_v<From>) {
        from = static_cast<From>(static_cast<std::int64_t>(number));
      } else {
        from = static_cast<From>(number);
      }
      bytes.insert(bytes.end(), reinterpret_cast<std::byte*>(&from),
                   reinterpret_cast<std::byte*>(&from + 1));
    }
    const Buffer<From> x = device.upload(bytes).template as<From>();
    const std::tuple results{device.allocate<Types>(x.size())...};
    device.parallel_for(x.size(),
                        [&](auto i) { ((std::get<Buffer<Types>>(results)[i] = x[i]), ...); });

    const auto inputs = x.download();
    const auto check = [&]<class To>(const Buffer<To>& result) {
      const auto converted = result.download();
      for (std::size_t i = 0; i < inputs.size(); ++i) {
        const From from = inputs[i];
        if (!is_defined<To>(from) || bits_of<To>(converted[i]) == bits_of(static_cast<To>(from)))
          continue;
        ADD_FAILURE() << to_string(type_of<From>) << " to " << to_string(type_of<To>) << ", input "
                      << i;
      }
    };
    (check(std::get<Buffer<Types>>(results)), ...);
  }

  static void check(const Device& device) { (check_from<Types>(device), ...); }
};

TEST_P(TracedValues, ConvertBetweenAllScalarTypesAsTheHostDoes) {
  Conversions<bool, std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, int, unsigned,
              std::int64_t, std::uint64_t, Half, BFloat16, float, double>::check(device());
}

TEST_P(TracedValues, RoundToBFloat16OnAGpuThatHasNoInstructionForIt) {
  const std::vector<float> inputs{1.00390625F, 1.01171875F, -1.0039064F,
                                  3.4e38F,     1e-40F,      std::bit_cast<float>(0x7F800001)};
  const auto x = device().upload(inputs);
  const auto rounded = device().allocate<BFloat16>(inputs.size());
  const detail::Recording recording(false);
  Pointer<BFloat16>(rounded.pointer())[lane_index()] = x.pointer()[lane_index()];
  const builder::Module module = trace::lower(trace::Recorder::current().tape, {}, 75);
  EXPECT_THAT(module.text(), HasSubstr(".target sm_70"));
  expect_assembles(module.text());
  device().kernel(module.input()).launch({.block = inputs.size()});
  const std::vector<BFloat16> results = rounded.download();
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    EXPECT_THAT(+results[i], testing::NanSensitiveFloatEq(BFloat16(inputs[i]))) << i;
  }
}

template <class A, class B, class Result>
constexpr bool sums_to =
    std::is_same_v<decltype(std::declval<A>() + std::declval<B>()), Value<Result>>;
static_assert(sums_to<Value<char>, Value<short>, int>);
static_assert(sums_to<Value<int>, unsigned, unsigned>);
static_assert(sums_to<long, Value<unsigned>, long>);
static_assert(sums_to<Value<float>, double, double>);
static_assert(sums_to<Value<long>, float, float>);
static_assert(sums_to<Value<Half>, Value<BFloat16>, float>);
static_assert(!std::is_assignable_v<decltype(Buffer<const int>()[0]), int>);

// NOLINTBEGIN(bugprone-macro-parentheses)
#define ASSERT_TYPED_AS_ON_HOST(symbol) \
  static_assert(                        \
      std::is_same_v<decltype(Value<A>() symbol Value<B>()), Value<decltype(A() symbol B())>>)
// NOLINTEND(bugprone-macro-parentheses)

template <class A, class B>
constexpr bool is_typed_as_on_host() {
  ASSERT_TYPED_AS_ON_HOST(-);
  if constexpr (std::is_integral_v<decltype(A() + B())>) {
    ASSERT_TYPED_AS_ON_HOST(|);
    ASSERT_TYPED_AS_ON_HOST(>>);
  }
  if constexpr (std::is_integral_v<A> && std::is_same_v<A, B>) {
    ASSERT_TYPED_AS_ON_HOST(&);
    ASSERT_TYPED_AS_ON_HOST(^);
  }
  return std::is_same_v<decltype(select(true, Value<A>(), B())), Value<std::common_type_t<A, B>>>;
}

template <class A, class... Others>
constexpr bool are_typed_as_on_host() {
  if constexpr (sizeof...(Others) > 0) static_assert(are_typed_as_on_host<Others...>());
  return is_typed_as_on_host<A, A>() && (is_typed_as_on_host<A, Others>() && ...);
}
static_assert(are_typed_as_on_host<bool, char, std::uint16_t, unsigned, long, float>());

TEST_P(TracedValues, PromoteBoolsToInts) {
  const auto body = [](auto i) {
    const auto a = (i & 1) != 0, b = (i & 2) != 0;
    auto count = a | b;
    auto flag = a;
    count += a & b;
    const auto before = flag ^ b;
    flag &= b;
    flag |= i == 0;
    return count + 10 * (1 - (a ^ b)) + 100 * before + 1000 * flag +
           10000 * ((a | b | 2) & (i + 1));
  };
  EXPECT_THAT(each<int>(4, body), ElementsAre(body(0), body(1), body(2), body(3)));
}

TEST_P(TracedValues, JoinConditionsAsPredicates) {
  const auto body = [](auto i) {
    Value<int> chosen;
    CK_IF ((i > 0) & (i < 3) & ((i == 1) | (i == 3))) chosen = 5;
    return chosen;
  };
  EXPECT_THAT(each<int>(4, body), ElementsAre(0, 5, 0, 0));
  EXPECT_THAT(built.back(), Not(HasSubstr("selp")));

  const auto as_operands = [](auto i) {
    Value<int> chosen;
    auto is_odd = (i > 0) | (i < 0);
    instruction("selp.b32", chosen, 7, 9, (i > 0) & (i < 3));
    instruction("add.s32", chosen, chosen, (i > 1) ^ (i > 2));
    instruction("setp.eq.s64", is_odd, i & 1, 1);
    return chosen + 100 * is_odd;
  };
  EXPECT_THAT(each<int>(4, as_operands), ElementsAre(9, 107, 8, 109));
}

TEST_P(TracedValues, FollowTheUsualArithmeticConversions) {
  const std::vector<std::int8_t> small{-128, -1, 100};
  EXPECT_THAT(mapped<int>(small, [](auto x) { return x + x; }), ElementsAre(-256, -2, 200));
  EXPECT_THAT(mapped<bool>(small, [](auto x) { return x < 1U; }), ElementsAre(false, false, false));
  EXPECT_THAT(mapped<int>(small, [](auto x) { return x / 3 * 10 + x % 3; }),
              ElementsAre(-422, -1, 331));
  EXPECT_THAT(mapped<int>(small, [](auto x) { return x += 100; }), ElementsAre(-28, 99, -56));
  EXPECT_THAT(mapped<int>(small, [](auto x) { return x *= 0.5; }), ElementsAre(-64, 0, 50));
  EXPECT_THAT(mapped<long>(small, [](auto x) { return -(x >> 1L); }), ElementsAre(64, 1, -50));
}

/// Divides `From`s as `T`s, each by each of them.
template <class T, class From = T>
void expect_quotients(const Device& device, bool bakes) {
  using Limits = std::numeric_limits<From>;
  const std::vector<From> numbers{1,
                                  2,
                                  3,
                                  7,
                                  32,
                                  641,
                                  1000003,
                                  From(-1),
                                  From(-2),
                                  From(-7),
                                  From(-64),
                                  Limits::max() / 2 + 1,
                                  Limits::max() / 2 + 2,
                                  Limits::max() - 1,
                                  Limits::max(),
                                  Limits::min()};
  const auto x = device.upload(numbers);
  const auto results = device.zeros<Vector<T, 2>>(numbers.size() * numbers.size());
  device.parallel_for(numbers.size(), [&](auto i) {
    const Value<T> a = x[i];
    for (std::size_t k = 0; k < numbers.size(); ++k) {
      const Value<T> b = bakes ? constant(numbers[k]) : Value(numbers[k]);
      if (numbers[k] != 0) results[i * numbers.size() + k] = {a / b, a % b};
    }
  });
  const auto found = results.download();
  for (std::size_t i = 0; i < found.size(); ++i) {
    const T a = numbers[i / numbers.size()], b = numbers[i % numbers.size()];
    if (b == 0 || (std::is_signed_v<T> && a == std::numeric_limits<T>::min() && b == T(-1)))
      continue;
    EXPECT_THAT(found[i].elements, ElementsAre(a / b, a % b)) << a << " by " << b;
  }
}

TEST_P(TracedValues, DivideExactlyWithoutALongDivision) {
  expect_quotients<int>(device(), true);
  expect_quotients<unsigned>(device(), true);
  expect_quotients<std::int64_t>(device(), true);
  expect_quotients<std::uint64_t>(device(), true);
  expect_quotients<std::int64_t, int>(device(), true);
  expect_quotients<std::int64_t, int>(device(), false);
  EXPECT_THAT(built.back(), Not(HasSubstr("div.s64")));
  each<int>(1, [](auto i) { return i / constant(10) + lane_index() % constant(8); });
  EXPECT_THAT(built.back(), Not(testing::ContainsRegex("(div|rem)\\.")));
}

TEST_P(TracedValues, AreVariablesThatCopiesDoNotShare) {
  const auto body = [](auto i) {
    Value a = 10 * i;
    auto b = a;
    const auto before = b++;
    a -= 3;
    std::swap(a, b);
    return a * 10000 + --b * 100 + before;
  };
  EXPECT_THAT(each<int>(2, body), ElementsAre(9600, 110610));
}

enum class Colour : std::uint8_t { red, green, blue };

TEST_P(TracedValues, CompareEnums) {
  const auto next = [](const Value<Colour>& colour) {
    return select(colour == Colour::blue, Colour::red, cast<Colour>(cast<int>(colour) + 1));
  };
  EXPECT_THAT(mapped<Colour>(std::vector{Colour::red, Colour::blue}, next),
              ElementsAre(Colour::green, Colour::red));
}

TEST_P(TracedValues, CompareNaNAsUnordered) {
  const auto relations = [](auto x) {
    const auto same = x;
    return (x == same) + 2 * (x != same) + 4 * (x < 1) + 8 * (x >= 1) + 16 * !x;
  };
  EXPECT_THAT(mapped<int>(std::vector{std::nanf(""), 0.0F}, relations), ElementsAre(2, 21));
}

TEST_P(TracedValues, FuseAProductIntoASumUnlessToldNotTo) {
  const float a = 1 + 0x1p-12F;
  const auto body = [&](auto) { return Value(a) * a - (1 + 0x1p-11F); };
  EXPECT_THAT(each<float>(1, body), ElementsAre(0x1p-24F));
  EXPECT_THAT(each<float>(1, body, {.fuse_multiply_add = false}), ElementsAre(0));
}

TEST_P(TracedValues, NeverFuseAProductWhoseFactorHasChanged) {
  const auto body = [](auto) {
    Value a = 2.0F, sum = 0.0F;
    const auto early = a * a;
    CK_FOR (k, 0, 2) {
      sum += early;
      a += 1;
    }
    auto late = a * a;
    a = 0;
    sum += late;
    late = 100;
    return sum + late;
  };
  EXPECT_THAT(each<float>(1, body), ElementsAre(124));
}

TEST_P(TracedValues, ReinterpretBits) {
  const std::vector<std::uint64_t> word{0x3FF0'4000'3C00'80FF};
  EXPECT_THAT(mapped<double>(word, [](auto x) { return bit_cast<double>(x); }),
              ElementsAre(std::bit_cast<double>(word[0])));
  EXPECT_THAT(mapped<float>(word, [](auto x) { return bit_cast<Vector<Half, 4>>(x)[2]; }),
              ElementsAre(2));
  EXPECT_THAT(mapped<int>(word, [](auto x) { return bit_cast<char4>(bit_cast<int2>(x).x).y; }),
              ElementsAre(-128));
  const auto round_trip = [](auto x) {
    const auto halves = bit_cast<Vector<Half, 4>>(bit_cast<Vector<signed char, 8>>(x));
    return bit_cast<std::uint64_t>(bit_cast<float2>(halves));
  };
  EXPECT_EQ(mapped<std::uint64_t>(word, round_trip), word);
}

TEST_P(TracedValues, HaveIntegerFunctions) {
  const std::vector<int> x{0, -7, 1 << 20};
  EXPECT_THAT(mapped<int>(x, [](auto v) { return ck::popcount(v); }), ElementsAre(0, 30, 1));
  EXPECT_THAT(mapped<int>(x, [](auto v) { return ck::countl_zero(v + 0L); }),
              ElementsAre(64, 0, 43));
  EXPECT_THAT(mapped<int>(x, [](auto v) { return ck::clamp(ck::abs(v), 1, 100); }),
              ElementsAre(1, 7, 100));
  EXPECT_THAT(mapped<int>(x, [](auto v) { return multiply_high(v, 1 << 30); }),
              ElementsAre(0, -2, 1 << 18));
}

template <class T>
T smooth_step(T x) {
  return x * x * (3 - 2 * x);
}

TEST_P(TracedValues, GoThroughOrdinaryTemplates) {
  EXPECT_THAT(mapped<float>(std::vector{0.25F}, [](auto x) { return smooth_step(x); }),
              ElementsAre(smooth_step(0.25F)));
}

}  // namespace
}  // namespace cukiln::test
