#include <limits>
#include <utility>

#include "trace/tracing.hpp"

namespace cukiln::test {
namespace {

CUKILN_TEST_TRACING(TracedControl);

TEST_P(TracedControl, TakesOneBranchOfAChain) {
  const auto body = [](auto i) {
    Value<int> taken;
    CK_IF (i == 0) {
      taken += 1;
    } CK_ELSE CK_IF (i < 3) {
      CK_IF (i & 1)
        taken += 10;
      CK_ELSE
        taken += 20;
    } CK_ELSE {
      taken += 300;
    }
    return taken;
  };
  EXPECT_THAT(each<int>(4, body), ElementsAre(1, 10, 20, 300));
}

TEST_P(TracedControl, LoopsWhileAConditionHolds) {
  const auto collatz_steps = [](auto n) {
    Value<int> steps;
    CK_WHILE (n != 1) {
      n = select(n % 2, 3 * n + 1, n / 2);
      ++steps;
    }
    return steps;
  };
  EXPECT_THAT(mapped<int>(std::vector{1, 6, 27}, collatz_steps), ElementsAre(0, 8, 111));
}

TEST_P(TracedControl, CountsAlikeHoweverItIsUnrolled) {
  constexpr int count = 40;
  std::vector<int> expected(count);
  for (int i = 0; i < count; ++i) {
    for (int k = -4; k < i - 6 && k <= 25; k += 3)
      expected[i] = k % 4 == 0 ? expected[i] : 3 * expected[i] + k;
  }
  for (const int copies : {0, 1, 2, 5}) {
    const auto body = [&](const Value<int>& i) {
      Value<int> sum;
      CK_FOR (k, -4, i - 6, 3, Unroll{copies}) {
        CK_IF (k % 4 == 0) CK_CONTINUE;
        CK_IF (k > 25) CK_BREAK;
        sum = 3 * sum + k;
      }
      return sum;
    };
    EXPECT_EQ(each<int>(count, body), expected) << copies << " copies";
  }
  EXPECT_THAT(built[0], Not(HasSubstr("nounroll")));
  EXPECT_THAT(built[1], HasSubstr(".pragma \"nounroll\";"));
}

TEST_P(TracedControl, UnrollsRightlyWithAHugeStep) {
  const auto body = [](auto) {
    Value<int> steps;
    CK_FOR (k, 0U, 0xF0000000U, 0x7A000000U, Unroll{4}) {
      CK_IF (++steps > 5) CK_BREAK;
    }
    return steps;
  };
  EXPECT_THAT(each<int>(1, body), ElementsAre(2));
}

template <class First, class Limit, class Variable>
constexpr bool counts_in =
    std::is_same_v<decltype(detail::count_from(First(), Limit())), detail::ForBlock<Variable>>;
static_assert(counts_in<int, std::size_t, long> && counts_in<int, Value<unsigned>, int>);
static_assert(counts_in<char, unsigned, int> && counts_in<long, unsigned, long>);
static_assert(counts_in<unsigned, int, unsigned> && counts_in<unsigned, long, long>);

/// Compares the count and the sum of `k - 1` with those of exact integers, over few iterations.
template <class First, class Limit>
void expect_exact_counting(const Device& device) {
  constexpr int most_turns = 6;
  constexpr Limit top = std::numeric_limits<Limit>::max();
  const auto results = device.zeros<double2>(2);
  for (const First first : {-3, 0, 2}) {
    for (const Limit limit : {Limit{0}, Limit{1}, Limit{4}, top / 2, top / 2 + 1, top - 1, top}) {
      device.parallel_for(1, [&](auto) {
        const auto count = [&](const auto& bound) {
          Value<double2> found;
          CK_FOR (k, first, bound, 2, Unroll{2}) {
            found.y += k - 1;
            CK_IF (++found.x == most_turns) CK_BREAK;
          }
          return found;
        };
        results[0] = count(limit);
        results[1] = count(Value(limit));
      });
      double2 expected{};
      for (int k = first; std::cmp_less(k, limit) && expected.x < most_turns; k += 2) {
        expected = {expected.x + 1, expected.y + k - 1};
      }
      EXPECT_THAT(results.download(), testing::Each(expected)) << first << " to " << limit;
    }
  }
}

TEST_P(TracedControl, CountsFromASignedStartToAnUnsignedLimit) {
  expect_exact_counting<int, unsigned>(device());
  expect_exact_counting<int, std::size_t>(device());
  const auto past_the_largest_int = [](auto) {
    Value<unsigned> last;
    CK_FOR (k, 0, 0xE0000000U, 0x10000000) last = k;
    return last;
  };
  EXPECT_THAT(each<unsigned>(1, past_the_largest_int), ElementsAre(0xD0000000));
}

TEST_P(TracedControl, KeepsValuesAcrossHundredsOfBranchesInALoop) {
  constexpr int branches = 200;
  const auto body = [](auto i) {
    return with_constants([&] {
      const Value<int> early = 3 * i;
      Value<int> sum, carried;
      CK_FOR (turn, 0, 3) {
        for (int k = 0; k < branches; ++k) {
          CK_IF (i != k) sum += turn + 1;
        }
        sum += early + carried;
        carried = sum % 7;
        CK_IF (i >= 0) sum += (turn + 1) * (turn + 2) - (turn + 3) * (turn + 4);
      }
      return sum;
    });
  };
  std::vector<int> expected(3);
  for (int i = 0; i < 3; ++i) {
    for (int turn = 0, carried = 0; turn < 3; ++turn) {
      expected[i] += (branches - 1) * (turn + 1) + 3 * i + carried;
      carried = expected[i] % 7;
      expected[i] -= 4 * turn + 10;
    }
  }
  EXPECT_EQ(each<int>(3, body), expected);
}

TEST_P(TracedControl, LeavesOnlyTheInnermostLoop) {
  const auto body = [](auto) {
    Value<int> pairs;
    CK_FOR (a, 0, 5) {
      Value<int> b;
      CK_WHILE (true) {
        CK_IF (b++ == a) CK_BREAK;
        CK_IF (b == 2) CK_CONTINUE;
        ++pairs;
      }
    }
    return pairs;
  };
  EXPECT_THAT(each<int>(1, body), ElementsAre(7));
}

TEST_P(TracedControl, ReturnsEarly) {
  const auto out = device().zeros<int>(3);
  device().parallel_for(3, [&](auto i) {
    CK_FOR (k, 0, 2) {
      CK_IF (k == i) CK_RETURN;
      out[i] += 1;
    }
    out[i] += 10;
  });
  EXPECT_THAT(out.download(), ElementsAre(0, 1, 12));
}

TEST_P(TracedControl, NeverReadsPastAGuardInACondition) {
  const auto x = device().upload({5, -5});
  const int n = 2;
  // Far enough to fault on a GPU too.
  const auto at = [&](auto i) { return x[select(i < n, i, i << 40)]; };
  EXPECT_THAT(each<bool>(3, [&](auto i) { return i < n && at(i) > 0; }),
              ElementsAre(true, false, false));
  EXPECT_THAT(each<bool>(3, [&](auto i) { return i >= n || at(i) > 0; }),
              ElementsAre(true, false, true));
  const auto with_variable = [&](auto i) {
    const auto is_inside = i < n;
    const auto other = i + 1;
    return (is_inside && at(i) < 0) + other;
  };
  EXPECT_THAT(each<int>(3, with_variable), ElementsAre(1, 3, 3));
  const auto search = [&](auto) {
    Value<long> k;
    CK_WHILE (k < n && at(k) != 7) ++k;
    return k;
  };
  EXPECT_THAT(each<int>(1, search), ElementsAre(2));
}

TEST_P(TracedControl, EvaluatesEachOperandOfAConditionJustWhenCppDoes) {
  bool is_on = true;
  const auto body = [&](auto i, auto log) {
    const auto test = [&](int digit) {
      auto result = (i >> digit & 1) != 0;
      log = 10 * log + digit + 1;  // After the result is made, and yet part of the operand.
      return result;
    };
    const auto holds = (test(0) && test(1)) || (!test(2) && (test(3) || test(4)) && is_on);
    return 2 * log + holds;
  };
  std::vector<int> expected(32);
  for (int i = 0; i < 32; ++i) expected[i] = body(i, 0);
  EXPECT_EQ(each<int>(32, [&](auto i) { return body(i, Value<int>()); }), expected);
}

}  // namespace
}  // namespace cukiln::test
