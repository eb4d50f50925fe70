// Random programs, each run as host C++ and as a traced lambda. One walk over a program serves
// both: it draws the same random choices, and only what holds a number and what branches differ.

#include <bit>
#include <cmath>
#include <random>
#include <utility>
#include <variant>

#include "support/process.hpp"
#include "trace/tracing.hpp"

namespace cukiln::test {
namespace {

template <template <class> class Holder>
using AnyNumber =
    std::variant<Holder<std::int8_t>, Holder<std::uint16_t>, Holder<int>, Holder<unsigned>,
                 Holder<std::int64_t>, Holder<std::uint64_t>, Holder<float>, Holder<double>>;
constexpr std::size_t type_count = 8, variable_count = 2 * type_count;

struct Tree {
  unsigned kind = 0, choice = 0;
  std::vector<Tree> parts{};
};

enum Expression : unsigned {
  variable,
  literal,
  unary,
  conditional,
  both,
  either,
  of_bools,
  binary
};
enum Statement : unsigned {
  assignment,
  branch,
  counted_loop,
  while_loop,
  leave,
  skip,
  stop,
  block
};

class Generator {
 public:
  explicit Generator(unsigned seed) : random_(seed) {}

  Tree expression(int depth) {
    const unsigned kind = std::min<unsigned>(depth == 0 ? below(5) / 4 : below(15), binary);
    Tree tree{kind, below(1 << 20)};
    const int count = kind <= literal ? 0 : kind == unary ? 1 : kind == conditional ? 3 : 2;
    for (int i = 0; i < count; ++i) tree.parts.push_back(expression(depth - 1));
    return tree;
  }

  Tree statements(int depth, bool is_in_loop) {
    Tree tree{block};
    for (unsigned count = 2 + below(3); count > 0; --count) {
      const unsigned kind = depth > 0 && below(2) == 0 ? 1 + below(is_in_loop ? 6 : 3) : assignment;
      Tree& added = tree.parts.emplace_back(Tree{kind, below(1 << 20), {expression(3)}});
      if (kind == assignment || kind >= leave) continue;
      added.parts.push_back(statements(depth - 1, is_in_loop || kind != branch));
      if (kind == branch) added.parts.push_back(statements(depth - 1, is_in_loop));
    }
    return tree;
  }

 private:
  unsigned below(unsigned limit) { return random_() % limit; }

  std::mt19937 random_;
};

template <class T>
using Host = T;

template <template <class> class Holder>
class Machine {
  using ScalarType = AnyNumber<Holder>;
  static constexpr bool is_traced = !std::is_same_v<Holder<int>, int>;

 public:
  explicit Machine(const Holder<int>& seed) {
    for (unsigned i = 0; i < variable_count; ++i) {
      variables_.push_back(
          typed(i, Holder<int>((seed * 37 + static_cast<int>(i) * 59) % 201 - 100)));
    }
  }

  /// Runs the program, and gives `keep` the variables' bits, also where the program stops early.
  void run(const Tree& program,
           const std::function<void(unsigned, const Holder<std::uint64_t>&)>& keep) {
    finish_ = [&] {
      for (unsigned i = 0; i < variable_count; ++i) keep(i, bits(variables_[i]));
    };
    if (execute(program) == assignment) finish_();
  }

 private:
  template <std::size_t Index = 0, class From>
  static ScalarType typed(unsigned type, const From& from) {
    if constexpr (Index + 1 < type_count) {
      if (type % type_count != Index) return typed<Index + 1>(type, from);
    }
    return ScalarType(std::in_place_index<Index>, from);
  }

  template <class C, class A, class B>
  static auto choose(const C& condition, const A& a, const B& b) {
    if constexpr (is_traced) {
      return select(condition, a, b);
    } else {
      using Result = std::common_type_t<A, B>;
      return condition ? static_cast<Result>(a) : static_cast<Result>(b);
    }
  }

  static Holder<std::uint64_t> bits(const ScalarType& number) {
    const auto of = []<class T>(const T& x) -> Holder<std::uint64_t> {
      if constexpr (std::is_integral_v<detail::Plain<T>>) {
        return x;
      } else {
        using std::bit_cast;
        return bit_cast<std::uint64_t>(
            Holder<double>(choose(x == x, x, 0)));  // NOLINT(misc-redundant-expression)
      }
    };
    return std::visit(of, number);
  }

  static Holder<bool> truth(const ScalarType& number) {
    return std::visit([](const auto& x) -> Holder<bool> { return x; }, number);
  }

  /// C++ leaves it undefined to convert to an integer what does not fit.
  static ScalarType convert(unsigned type, const ScalarType& number) {
    const auto from = [&]<class T>(const T& x) {
      const bool may_not_fit = !std::is_integral_v<detail::Plain<T>> && type % type_count < 6;
      return may_not_fit ? typed(type, T(choose((x > 0) & (x < 127), x, 1))) : typed(type, x);
    };
    return std::visit(from, number);
  }

  template <class A, class B>
  static ScalarType combine(unsigned operation, const A& a, const B& b) {
    using Result = decltype(a + b);
    if constexpr (std::is_integral_v<Result>) {  // Overflow wraps on the device, and is undefined
                                                 // here.
      using Wrapping = std::make_unsigned_t<Result>;
      const auto x = static_cast<Wrapping>(static_cast<Result>(a)),
                 y = static_cast<Wrapping>(static_cast<Result>(b));
      if (operation < 3)
        return static_cast<Result>(operation == 0 ? x + y : operation == 1 ? x - y : x * y);
    }
    if (operation < 3) return operation == 0 ? a + b : operation == 1 ? a - b : a * b;
    if (operation == 3) return a / B(choose((b + 0.0 > 0) | (b + 0.0 < -1), b, 7));
    if (operation == 4) return Holder<int>(Result(a) < Result(b));
    return combine_alike(operation, Result(a), Result(b));
  }

  template <class T>
  static ScalarType combine_alike(unsigned operation, const T& a, const T& b) {
    if constexpr (std::is_integral_v<detail::Plain<T>>) {
      if (operation == 5) return a % ((b & 63) + 1);
      if (operation == 6) return a << (b & 31);
      if (operation == 7) return a >> (b & 31);
      if (operation < 11) return operation == 8 ? a & b : operation == 9 ? a | b : a ^ b;
    }
    return Holder<int>((a == b) + 2 * (a != b) + 4 * (a <= b) + 8 * (a > b) + 16 * (a >= b));
  }

  ScalarType evaluate(const Tree& tree) const {
    const auto part = [&](int n) { return evaluate(tree.parts[n]); };
    switch (tree.kind) {
      case variable: return variables_[tree.choice % variable_count];
      case literal: {
        const int value = static_cast<int>(tree.choice / 16 % 19) - 6;
        if constexpr (is_traced) {
          if (tree.choice % 16 >= type_count) return typed(tree.choice, constant(value));
        }
        return typed(tree.choice, value);
      }
      case unary: return convert(tree.choice, part(0));
      case conditional: {
        const Holder<bool> condition = truth(part(0));
        const ScalarType a = part(1), b = convert(a.index(), part(2));
        return std::visit(
            [&]<class T>(const T& x) -> ScalarType { return choose(condition, x, std::get<T>(b)); },
            a);
      }
      case both: return Holder<int>(truth(part(0)) && truth(part(1)));
      case either: return Holder<int>(truth(part(0)) || !truth(part(1)));
      case of_bools: {
        const Holder<bool> a = truth(part(0)), b = truth(part(1));
        auto result = tree.choice % 3 == 0 ? a & b : tree.choice % 3 == 1 ? a | b : a ^ b;
        if (tree.choice % 2 == 0) result -= 2;
        return Holder<int>(result);
      }
      default:
        return std::visit(
            [&](const auto& a, const auto& b) { return combine(tree.choice % 12, a, b); }, part(0),
            part(1));
    }
  }

  /// On the host, gives the jump that is under way, or else `assignment`.
  Statement execute(const Tree& tree) {
    if (tree.kind == block) {
      for (const Tree& part : tree.parts) {
        if (const Statement jump = execute(part); jump != assignment) return jump;
      }
    } else if (tree.kind == assignment) {
      const ScalarType value = convert(tree.choice, evaluate(tree.parts[0]));
      std::visit([&]<class T>(T& target) { target = std::get<T>(value); },
                 variables_[tree.choice % variable_count]);
    } else if constexpr (is_traced) {
      trace_control(tree);
    } else {
      return run_control(tree);
    }
    return assignment;
  }

  Holder<bool> holds(const Tree& tree) const { return (bits(evaluate(tree.parts[0])) % 3 != 0); }

  template <class Counter>
  void note_turn(const Counter& k) {
    std::get<Holder<double>>(variables_.back()) += k - 1;
  }

  void trace_control(const Tree& tree) {
    if (tree.kind == counted_loop) {
      CK_FOR (k, 0, bits(evaluate(tree.parts[0])) % 5, Unroll{tree.choice % 3}) {
        note_turn(k);
        execute(tree.parts[1]);
      }
    } else if (tree.kind == while_loop) {
      Value<int> turns;
      CK_WHILE (turns++ < 3 && holds(tree)) execute(tree.parts[1]);
    } else {
      CK_IF (holds(tree)) {
        if (tree.kind == branch) execute(tree.parts[1]);
      } CK_ELSE {
        if (tree.kind == branch) execute(tree.parts[2]);
        if (tree.kind == leave) CK_BREAK;
        if (tree.kind == skip) CK_CONTINUE;
        if (tree.kind == stop) finish_(), CK_RETURN;
      }
    }
  }

  Statement run_control(const Tree& tree) {
    if (tree.kind == branch) return execute(tree.parts[holds(tree) ? 1 : 2]);
    if (tree.kind >= leave) {
      if (holds(tree)) return assignment;
      if (tree.kind == stop) finish_();
      return static_cast<Statement>(tree.kind);
    }
    const std::uint64_t turns = tree.kind == counted_loop ? bits(evaluate(tree.parts[0])) % 5 : 3;
    for (int k = 0; std::cmp_less(k, turns) && (tree.kind == counted_loop || holds(tree)); ++k) {
      if (tree.kind == counted_loop) note_turn(k);
      const Statement jump = execute(tree.parts[1]);
      if (jump == stop) return stop;
      if (jump == leave) break;
    }
    return assignment;
  }

  std::vector<ScalarType> variables_;
  std::function<void()> finish_;
};

CUKILN_TEST_TRACING(RandomPrograms);

TEST_P(RandomPrograms, GiveWhatHostCppGives) {
  constexpr int threads = 40;
  const unsigned programs = std::stoul(environment("CUKILN_TEST_PROGRAMS").value_or("60"));
  for (unsigned seed = 0; seed < programs; ++seed) {
    const Tree program = Generator(seed).statements(seed % 4, false);
    std::vector<std::uint64_t> expected(threads * variable_count);
    for (int i = 0; i < threads; ++i) {
      Machine<Host>(i).run(program, [&](unsigned k, std::uint64_t bits) {
        expected[i * variable_count + k] = bits;
      });
    }
    const auto results = device().zeros<std::uint64_t>(expected.size());
    const auto body = [&](auto i) {
      const auto row = &results[i * variable_count];
      const auto run = [&] {
        Machine<Value>(i).run(program,
                              [&](unsigned k, const auto& bits) { row[constant(k)] = bits; });
      };
      seed % 4 == 3 ? with_constants(run) : run();  // The largest have too many numbers to pass.
    };
    device().parallel_for(threads, body, {}, {.fuse_multiply_add = false});
    ASSERT_EQ(results.download(), expected) << "seed " << seed;
  }
}

}  // namespace
}  // namespace cukiln::test
