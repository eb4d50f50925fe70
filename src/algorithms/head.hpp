#pragma once

// Tracing a long kernel takes far more time than launching it. So each kernel has a short head,
// which is traced at every call, and a body, which is traced only after a head that is new.
//
// The head captures every argument, calls each of the user's lambdas once, and passes every other
// fact that shapes the body to `depend_on`. The body sees only what the head has prepared.

#include <cukiln/detail/callbacks.hpp>
#include <cukiln/lambda.hpp>

#include <functional>

#include "algorithms/checks.hpp"

namespace cukiln::algorithms {

using Index = Value<std::int64_t>;

/// In a head: a size as an argument of the kernel, which then serves every size.
inline Index size_argument(std::size_t size) { return static_cast<std::int64_t>(size); }

/// In a head.
template <class... Facts>
void depend_on(Facts... facts) {
  (constant(facts), ...);
}

/// In a head: traces a call of a user's lambda that never runs. Throws ArgumentError if the lambda
/// may touch `output`, which other threads are writing.
template <class Call>
void depend_on_trace_of(Call call, std::string_view algorithm, const Region& output) {
  const auto is_output = [&](std::uint64_t address, std::size_t bytes) {
    return overlap({address, 1, bytes, bytes}, output);
  };
  CK_IF (constant(false)) {
    if (detail::touches(std::ref(call), is_output)) {
      refuse(algorithm,
             "its lambda uses a buffer that overlaps the output: let it use a copy, or a slice "
             "that lies apart");
    }
  }
}

/// Ends a head. Host numbers in the body are constants.
template <class Body>
void trace_body(Body body) {
  unless_cached([&] { with_constants(body); });
}

}  // namespace cukiln::algorithms
