#pragma once

// Functions of each row of a matrix of float, Half or BFloat16, computed in float. The output has
// the input's shape, and may be the input. Neither may be transposed.

#include <cukiln/algorithms/matrix_view.hpp>
#include <cukiln/device.hpp>

#include <cstdint>
#include <type_traits>

namespace cukiln {

/// How to normalise.
struct NormOptions {
  /// Added to the variance, or the mean square, before its root is taken. It cannot be negative.
  float epsilon = 1e-5F;
};

namespace detail {

enum class RowFunction : std::uint8_t { softmax, layer_norm, rms_norm };

struct RowPass {
  RowFunction function;
  const Device& device;
  AnyMatrix<const char> input;
  AnyMatrix<char> output;
  const Stream& stream;
  Buffer<const char> weight{}, bias{};
  NormOptions options{};
};

void run_rows(const RowPass& pass);

template <class T>
using ReadOnly = std::type_identity_t<const T>;

}  // namespace detail

/// `exp(x) / sum(exp(x))`, which never overflows. −∞ gives 0, even in a row of nothing but −∞.
template <class T>
void softmax(const Device& device, const MatrixView<detail::ReadOnly<T>>& input,
             const MatrixView<T>& output, const Stream& stream = {}) {
  detail::run_rows({detail::RowFunction::softmax, device, detail::erase<const char>(input),
                    detail::erase<char>(output), stream});
}

/// `(x - mean(x)) / sqrt(variance(x) + epsilon) * weight + bias`. `weight` and `bias` have an
/// element for each column; `{}` leaves either out.
template <class T>
void layer_norm(const Device& device, const MatrixView<detail::ReadOnly<T>>& input,
                const Buffer<detail::ReadOnly<T>>& weight, const Buffer<detail::ReadOnly<T>>& bias,
                const MatrixView<T>& output, const Stream& stream = {},
                const NormOptions& options = {}) {
  detail::run_rows({detail::RowFunction::layer_norm, device, detail::erase<const char>(input),
                    detail::erase<char>(output), stream, weight.template as<const char>(),
                    bias.template as<const char>(), options});
}

/// `x / sqrt(mean(x * x) + epsilon) * weight`, with `weight` as for `layer_norm`.
template <class T>
void rms_norm(const Device& device, const MatrixView<detail::ReadOnly<T>>& input,
              const Buffer<detail::ReadOnly<T>>& weight, const MatrixView<T>& output,
              const Stream& stream = {}, const NormOptions& options = {}) {
  detail::run_rows({detail::RowFunction::rms_norm,
                    device,
                    detail::erase<const char>(input),
                    detail::erase<char>(output),
                    stream,
                    weight.template as<const char>(),
                    {},
                    options});
}

}  // namespace cukiln
