#pragma once

#include <cukiln/algorithms/erased.hpp>
#include <cukiln/algorithms/operations.hpp>

#include <type_traits>

namespace cukiln {

/// Combines `initial` and all of `input`, in that order, into the one element of `output`, in whose
/// type it computes. `operation` must be associative, and needs no identity. The result has the
/// same bits on every run.
///
///     ck::reduce(device, x, sum, 0, ck::plus);
template <class From, class T, class Operation>
void reduce(const Device& device, const Buffer<From>& input, const Buffer<T>& output,
            const std::type_identity_t<T>& initial, Operation operation,
            const Stream& stream = {}) {
  detail::run_pass(detail::run_reduce, "reduce", device, input, output, detail::unchanged, stream,
                   detail::erase_operation(operation, &initial));
}

/// Like `reduce`, over `map(inputs[i]...)`. `inputs` and `map` are as for `transform`.
///
///     ck::transform_reduce(device, std::tie(x, y), dot, 0, ck::plus,
///                          [](auto xi, auto yi) { return xi * yi; });
template <class Inputs, class T, class Operation, class Map>
void transform_reduce(const Device& device, const Inputs& inputs, const Buffer<T>& output,
                      const std::type_identity_t<T>& initial, Operation operation, Map map,
                      const Stream& stream = {}) {
  detail::run_pass(detail::run_reduce, "transform_reduce", device, inputs, output, map, stream,
                   detail::erase_operation(operation, &initial));
}

}  // namespace cukiln
