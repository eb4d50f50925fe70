#include "algorithms/row_piece.hpp"

namespace cukiln::algorithms {
namespace {

RowTraits traits_of(const RowPlan& plan, const RowPass& pass) {
  const bool is_split = pass.input.length > piece_size(plan);
  int whole_groups =
      static_cast<int>(((pass.input.length - 1) % piece_size(plan) + 1) / plan.team / plan.group);
  if (is_split && whole_groups < plan.groups) whole_groups = 0;  // For fewer kernels.
  return {pass.function, !pass.weight.empty(), !pass.bias.empty(), is_split,
          static_cast<std::uint8_t>(whole_groups)};
}

}  // namespace

TracedRows::TracedRows(const RowPlan& planned, const RowPass& pass)
    : Specialized(traits_of(planned, pass)),
      plan(planned),
      type(pass.input.type),
      input(pass.input.bytes),
      weight(pass.weight),
      bias(pass.bias),
      output(pass.output.bytes),
      length(pass.input.length),
      input_stride(pass.input.stride),
      output_stride(pass.output.stride),
      pieces(divide_up(pass.input.length, piece_size(plan))),
      epsilon(pass.options.epsilon) {}

RowPiece::RowPiece(const TracedRows& traced, const Team& holder)
    : rows(traced),
      team(holder),
      row(rows.is_split ? Index(cast<unsigned>(team.job) / rows.pieces) : team.job),
      first_column(rows.is_split ? Index((team.job - row * rows.pieces) * piece_size(rows.plan))
                                 : Index(0)),
      count(min(rows.length - first_column, static_cast<int>(piece_size(rows.plan)))),
      own_column_(team.member * rows.plan.group) {
  const int group = rows.plan.group;
  const Pointer<const char> from =
      rows.input + (row * rows.input_stride + first_column + own_column_) * rows.type.size;
  // Nothing but a load is under each condition, so that all are in flight together.
  std::vector<Words> loaded(rows.plan.groups);
  for (Words& words : loaded) words = Words(divide_up(group * rows.type.size, 4));
  for_each_group([&](int index, int distance) {
    assign(loaded[index], load_numbers(from + distance, rows.type, group));
  });
  for (const Words& words : loaded) groups_.push_back(widen(words, rows.type, group));
}

void RowPiece::for_each_group(const std::function<void(int, int)>& visit) const {
  const int apart = rows.plan.team * rows.plan.group;
  for (int index = 0; index < rows.plan.groups; ++index) {
    const int distance = index * apart * static_cast<int>(rows.type.size);
    if (index < rows.whole_groups) {
      visit(index, distance);
    } else {
      CK_IF (own_column_ + index * apart < count) visit(index, distance);
    }
  }
}

void RowPiece::for_each(const std::function<void(Value<float>&)>& visit) {
  for_each_group([&](int index, int) {
    for (Value<float>& value : groups_[index]) visit(value);
  });
}

void RowPiece::store(const Value<float>& factor) const {
  const Index column = (first_column + own_column_) * rows.type.size;
  const Pointer<char> to = rows.output + row * rows.output_stride * rows.type.size + column;
  for_each_group([&](int index, int distance) {
    const auto of_columns = [&](bool is_there, const Pointer<const char>& start) {
      return is_there ? load_floats(start + column + distance, rows.type, rows.plan.group)
                      : Floats();
    };
    const Floats weight = of_columns(rows.has_weight, rows.weight);
    const Floats bias = of_columns(rows.has_bias, rows.bias);
    Floats results = each_of(groups_[index], [&](const auto& value) { return value * factor; });
    for (std::size_t i = 0; i < results.size(); ++i) {
      if (rows.has_bias) {
        results[i] = rows.has_weight ? fma(results[i], weight[i], bias[i]) : results[i] + bias[i];
      } else if (rows.has_weight) {
        results[i] *= weight[i];
      }
    }
    store_floats(to + distance, rows.type, results);
  });
}

}  // namespace cukiln::algorithms
