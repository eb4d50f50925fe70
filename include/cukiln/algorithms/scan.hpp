#pragma once

#include <cukiln/algorithms/erased.hpp>
#include <cukiln/algorithms/operations.hpp>

#include <type_traits>

namespace cukiln {

/// `output[i]` combines `input[0]` to `input[i]`, in the output's type. The output is as long as
/// the input, and may be the input. `operation` must be associative, and needs no identity. The
/// result has the same bits on every run.
///
///     ck::inclusive_scan(device, x, running_peak, ck::maximum);
template <class From, class T, class Operation>
void inclusive_scan(const Device& device, const Buffer<From>& input, const Buffer<T>& output,
                    Operation operation, const Stream& stream = {}) {
  detail::run_pass(detail::run_scan, "inclusive_scan", device, input, output, detail::unchanged,
                   stream, detail::erase_operation<T>(operation, nullptr));
}

/// Like `inclusive_scan`, but `output[i]` combines `initial` and `input[0]` to `input[i - 1]`.
///
///     ck::exclusive_scan(device, counts, offsets, 0, ck::plus);
template <class From, class T, class Operation>
void exclusive_scan(const Device& device, const Buffer<From>& input, const Buffer<T>& output,
                    const std::type_identity_t<T>& initial, Operation operation,
                    const Stream& stream = {}) {
  detail::run_pass(detail::run_scan, "exclusive_scan", device, input, output, detail::unchanged,
                   stream, detail::erase_operation(operation, &initial));
}

}  // namespace cukiln
