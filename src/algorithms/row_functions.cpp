#include "algorithms/row_functions.hpp"

#include <limits>
#include <numbers>

namespace cukiln::algorithms {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();

/// Calls `visit(summary, columns)` for this thread's share of the row's piece summaries.
template <class Visit>
void for_each_summary(const TracedRows& rows, const Team& team,
                      const Pointer<const double2>& summaries, Visit visit) {
  const auto each = static_cast<int>(piece_size(rows.plan));
  CK_FOR (i, cast<std::int64_t>(team.member), rows.pieces, team.size) {
    visit(summaries[i], cast<double>(min(rows.length - i * each, each)));
  }
}

// Softmax. A summary is the largest value and the sum of exponentials relative to it.

/// What to subtract before `exp`. In a row that is all masked, it must not be infinite.
Value<float> origin_for(const Value<float>& peak) { return select(peak == -infinity, 0.0F, peak); }

Value<float> reciprocal_or_zero(const Value<float>& sum) {
  return select(sum == 0, 0.0F, fast::divide(1, sum));
}

void exponentiate(RowPiece& piece, const Value<float>& origin) {
  piece.for_each(
      [&](Value<float>& x) { x = fast::exp2((x - origin) * std::numbers::log2e_v<float>); });
}

Value<float2> exponentiate_and_sum(RowPiece& piece) {
  Value<float> peak = -infinity, sum = 0;
  piece.for_each([&](const Value<float>& x) { peak = max(peak, x); });
  peak = piece.team.combine(peak, maximum);
  exponentiate(piece, origin_for(peak));
  piece.for_each([&](const Value<float>& x) { sum += x; });
  return {peak, piece.team.combine(sum, plus)};
}

void softmax_whole(RowPiece& piece) {
  piece.store(reciprocal_or_zero(exponentiate_and_sum(piece).y));
}

Value<double2> softmax_summary(RowPiece& piece) {
  const Value<float2> summary = exponentiate_and_sum(piece);
  return {summary.x, summary.y};
}

Value<float4> softmax_merge(const TracedRows& rows, const Team& team,
                            const Pointer<const double2>& summaries) {
  Value<float> peak = -infinity;
  for_each_summary(rows, team, summaries, [&](const auto& summary, const auto&) {
    peak = max(peak, cast<float>(summary.x));
  });
  const Value<float> origin = origin_for(team.combine(peak, maximum));
  Value<double> sum = 0;
  for_each_summary(rows, team, summaries, [&](const auto& summary, const auto&) {
    sum += summary.y * fast::exp(cast<float>(summary.x) - origin);
  });
  return {origin, reciprocal_or_zero(team.combine(sum, plus)), 0, 0};
}

void softmax_finish(RowPiece& piece, const Value<float4>& coefficients) {
  exponentiate(piece, coefficients.x);
  piece.store(coefficients.y);
}

// The norms. A summary is the mean, or 0 for rms_norm, and the sum of squared deviations from it.

/// A piece has at most 2¹⁵ values. This threshold and these scales keep its float sums finite.
constexpr float huge_value = 0x1p55F, huge_scale = 0x1p-72F, sum_scale = 0x1p-15F;

template <class T>
Value<float> scale_for(const Value<T>& magnitude) {
  return select(magnitude > huge_value, huge_scale, 1.0F);
}

Value<float> inverse_deviation(const TracedRows& rows, const Value<float>& variance,
                               const Value<float>& scale) {
  // The scaled epsilon may underflow to 0, which would make a constant row 0 / 0.
  const Value<float> scaled = rows.epsilon * scale * scale + std::numeric_limits<float>::min();
  return fast::rsqrt(variance + select(scale == 1, rows.epsilon, scaled));
}

/// Moments of `x * scale`. The mean is `centre + correction`, more precise than one float.
struct Moments {
  Value<float> scale = 1, centre = 0, correction = 0, variance = 0;
};

/// Leaves each value as `x * scale - centre`.
Moments centre_and_measure(RowPiece& piece) {
  const bool is_centred = piece.rows.function == RowFunction::layer_norm;
  const bool may_be_huge = piece.rows.type != type_of<Half>;
  const Value<float> count = piece.count, inverse = fast::divide(1, count);
  Moments moments;
  if (is_centred || may_be_huge) {
    Value<float2> rough;
    piece.for_each([&](const Value<float>& x) {
      if (is_centred) rough.x = fma(x, sum_scale, rough.x);
      if (may_be_huge) rough.y = max(rough.y, abs(x));
    });
    rough = piece.team.combine(rough, [](const auto& a, const auto& b) {
      return Value<float2>{a.x + b.x, max(a.y, b.y)};
    });
    if (may_be_huge) moments.scale = scale_for(rough.y);
    if (is_centred) moments.centre = rough.x * moments.scale * (inverse * (1 / sum_scale));
  }

  const Value<float> shift = -moments.centre;
  Value<float2> sums;
  piece.for_each([&](Value<float>& x) {
    x = fma(x, moments.scale, shift);
    if (is_centred) sums.x += x;
    sums.y = fma(x, x, sums.y);
  });
  sums = piece.team.combine(
      sums, [](const auto& a, const auto& b) { return Value<float2>{a.x + b.x, a.y + b.y}; });
  if (is_centred) {
    // One Newton step makes the quotient exact where it can be, so that a constant row gives 0.
    const Value<float> rough = sums.x * inverse;
    moments.correction = fma(fma(-rough, count, sums.x), inverse, rough);
  }
  moments.variance = sums.y * inverse - moments.correction * moments.correction;
  moments.variance = select(moments.variance < 0, 0.0F, moments.variance);
  return moments;
}

void norm_whole(RowPiece& piece) {
  const Moments moments = centre_and_measure(piece);
  if (piece.rows.function == RowFunction::layer_norm) {
    piece.for_each([&](Value<float>& x) { x -= moments.correction; });
  }
  piece.store(inverse_deviation(piece.rows, moments.variance, moments.scale));
}

Value<double2> norm_summary(RowPiece& piece) {
  const Moments moments = centre_and_measure(piece);
  const Value<double> back = select(moments.scale == 1, 1.0, 1.0 / huge_scale);
  return {(cast<double>(moments.centre) + moments.correction) * back,
          back * back * moments.variance * piece.count};
}

Value<float4> norm_merge(const TracedRows& rows, const Team& team,
                         const Pointer<const double2>& summaries) {
  const Value<double> length = rows.length;
  Value<double> sum = 0, squares = 0;
  for_each_summary(rows, team, summaries,
                   [&](const auto& summary, const auto& count) { sum += summary.x * count; });
  const Value<double> mean = team.combine(sum, plus) / length;
  for_each_summary(rows, team, summaries, [&](const auto& summary, const auto& count) {
    squares += summary.y + (summary.x - mean) * (summary.x - mean) * count;
  });
  const Value<double> variance = team.combine(squares, plus) / length;
  const Value<float> scale = scale_for(max(abs(mean), sqrt(variance)));
  const Value<float> centre = mean * scale;
  return {scale, centre, mean * scale - centre,
          inverse_deviation(rows, variance * scale * scale, scale)};
}

void norm_finish(RowPiece& piece, const Value<float4>& coefficients) {
  const auto& [scale, centre, correction, factor] = coefficients;
  const Value<float> times = scale, shift = -centre, rest = correction;
  piece.for_each([&](Value<float>& x) { x = fma(x, times, shift) - rest; });
  piece.store(factor);
}

}  // namespace

const RowSteps& steps_of(RowFunction function) {
  static constexpr RowSteps softmax{softmax_whole, softmax_summary, softmax_merge, softmax_finish};
  static constexpr RowSteps norm{norm_whole, norm_summary, norm_merge, norm_finish};
  return function == RowFunction::softmax ? softmax : norm;
}

}  // namespace cukiln::algorithms
