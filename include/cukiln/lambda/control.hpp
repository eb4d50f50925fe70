#pragma once

// Control flow that the device decides. Tracing runs each body once, whatever the condition.

#include <cukiln/lambda/operators.hpp>
#include <cukiln/size.hpp>

namespace cukiln {

/// The unroll factor of a `CK_FOR`; 1 keeps the assembler from unrolling.
struct Unroll {
  Size count{};  ///< If 0, the assembler decides.
};

namespace detail {

/// Drives the host loop that a `CK_` macro expands to, and detects an early exit by plain C++.
class Block {
 public:
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;
  ~Block() {
    if (pass_ != BlockPass::done) abandon_block();
  }

  bool next() { return (pass_ = next_pass(pass_)) != BlockPass::done; }
  bool is_first() const { return pass_ == BlockPass::first; }

 protected:
  Block() = default;

 private:
  BlockPass pass_ = BlockPass::none;
};

struct IfBlock : Block {
  explicit IfBlock(Term condition, Site site = Site::here()) { begin_if(condition, site); }
};

struct WhileBlock : Block {
  explicit WhileBlock(Site site = Site::here()) { begin_while(site); }
};

/// A range whose one element is the loop's variable.
template <class T>
class ForBlock : Block {
 public:
  ForBlock(Term first, Term limit, Term step, Unroll unroll, Site site)
      : variable_(begin_for(number_of<T>, first, limit, step, unroll.count, site)) {}

  struct Iterator {
    ForBlock& block;

    const Value<T>& operator*() const { return block.variable_; }
    void operator++() const {}
    bool operator!=(std::nullptr_t) const { return block.next(); }
  };

  Iterator begin() { return {*this}; }
  static std::nullptr_t end() { return nullptr; }

 private:
  Value<T> variable_;
};

template <Whole First, Whole Limit, Whole Step>
auto count_from(const First& first, const Limit& limit, const Step& step, Unroll unroll = {},
                Site site = Site::here()) {
  using Wide = Arithmetic<First, Limit>;
  using T = std::conditional_t<std::is_signed_v<Promoted<First>>, std::make_signed_t<Wide>, Wide>;
  return ForBlock<T>(term_as<T>(first), term_as<Wide>(limit), term(step), unroll, site);
}

template <Whole First, Whole Limit>
auto count_from(const First& first, const Limit& limit, Unroll unroll = {},
                Site site = Site::here()) {
  return count_from(first, limit, constant(1), unroll, site);
}

}  // namespace detail
}  // namespace cukiln

// NOLINTBEGIN(bugprone-macro-parentheses)
#define CUKILN_JOIN(a, b) a##b
#define CUKILN_UNIQUE(number) CUKILN_JOIN(ck_block_, number)
#define CUKILN_IF(block, ...)                                                        \
  for (::cukiln::detail::IfBlock block(::cukiln::detail::as_predicate(__VA_ARGS__)); \
       block.next();)                                                                \
    if (block.is_first())
#define CUKILN_WHILE(block, ...)           \
  for (::cukiln::detail::WhileBlock block; \
       block.next() &&                     \
       (::cukiln::detail::test_while(::cukiln::detail::as_predicate(__VA_ARGS__)), true);)
#define CUKILN_JUMP(kind) \
  ::cukiln::detail::jump(::cukiln::detail::Jump::kind, ::cukiln::detail::Site::here())

/// `if`: `CK_IF (x > 0) { … } CK_ELSE CK_IF (x < 0) { … } CK_ELSE { … }`.
#define CK_IF(...) CUKILN_IF(CUKILN_UNIQUE(__COUNTER__), __VA_ARGS__)
/// `else`.
#define CK_ELSE else
/// `while`.
#define CK_WHILE(...) CUKILN_WHILE(CUKILN_UNIQUE(__COUNTER__), __VA_ARGS__)
/// `CK_FOR (k, first, limit)` is `for (auto k = first; k < limit; ++k)`. A positive step may
/// follow, then a `ck::Unroll`. The bounds and step are evaluated once. `k` is const, as wide as
/// the wider bound, and signed if `first` is. A negative `k` is less than any unsigned limit.
#define CK_FOR(variable, ...) \
  for ([[maybe_unused]] const auto& variable : ::cukiln::detail::count_from(__VA_ARGS__))
/// `break`, for the innermost `CK_WHILE` or `CK_FOR`.
#define CK_BREAK CUKILN_JUMP(leave_loop)
/// `continue`, for the innermost `CK_WHILE` or `CK_FOR`.
#define CK_CONTINUE CUKILN_JUMP(next_iteration)
/// Ends the thread, also from within a helper function.
#define CK_RETURN CUKILN_JUMP(leave_kernel)
// NOLINTEND(bugprone-macro-parentheses)
