#include "algorithms/gemm/result.hpp"

namespace cukiln::algorithms {
namespace {

struct FinishTraits {
  int group;  ///< The neighbours that a thread takes.
  int is_transposed, is_batched, capability;
};

template <class T>
struct FinishKernel {
  FinishKernel(const GemmProblem& gemm, const AnyTensor<char>& of_splits, int group,
               const Value<std::uint64_t>& own)
      : traits({group, gemm.c.inner_axis() == TensorLayout::row_axis, gemm.batches() > 1,
                gemm.device->info().capability}),
        result(gemm),
        parts(of_splits),
        index(own),
        groups(gemm.c.shape[gemm.c.inner_axis()] / group),
        lines(gemm.c.shape[gemm.c.outer_axis()]),
        splits(size_argument(of_splits.shape[0])) {}

  void run() const {
    Index line = index / groups, batch = 0, outer = 0;
    const Index place = (index - line * groups) * traits.group;
    if (traits.is_batched) {
      batch = line / lines;
      line -= batch * lines;
      outer = batch / result.inner_batches;
    }
    const Index inner = batch - outer * result.inner_batches;
    const auto row = [&](int i) -> Index { return traits.is_transposed ? place + i : line; };
    const auto column = [&](int i) -> Index { return traits.is_transposed ? line : place + i; };
    std::vector<Value<T>> sums(traits.group);
    wait_for_previous_kernel(traits.capability);
    CK_FOR (split, 0, splits, Unroll{traits.group == 1 ? 32 : 2}) {
      const Pointer<char> from = parts.at(split, batch, row(0), column(0));
      if (traits.group == 1) {
        sums[0] += *from.as<T>();
      } else {
        const auto four = *from.as<Vector<T, 4>>();
        for (int i = 0; i < 4; ++i) sums[i] += four[i];
      }
    }
    for (int i = 0; i < traits.group; ++i)
      sums[i] = result(sums[i], outer, inner, row(i), column(i));
    for (int i = 0; i < traits.group; ++i) {
      result.c.store(result.c.at(outer, inner, row(i), column(i)), sums[i]);
    }
  }

  Specialized<FinishTraits> traits;
  GemmResult<T> result;
  Strided parts;
  Value<std::uint64_t> index, groups, lines;
  Index splits;
};

}  // namespace

template <class T>
GemmResult<T>::GemmResult(const GemmProblem& gemm)
    : Specialized({gemm.beta != 0, gemm.has_epilogue, gemm.is_swapped,
                   gemm.c.inner_axis() == TensorLayout::row_axis}),
      c(gemm.c),
      inner_batches(static_cast<unsigned>(gemm.c.shape[1])),
      options_(*std::get<const BasicGemmOptions<T>*>(gemm.options)),
      beta_(gemm.beta),
      first_row_(size_argument(gemm.first_row)),
      first_column_(size_argument(gemm.first_column)),
      rows_(size_argument(gemm.c.rows())),
      columns_(size_argument(gemm.c.columns())) {
  if (!has_epilogue) return;
  trace_unused_call([&] { apply_epilogue(beta_, inner_batches, first_row_, first_column_); },
                    "gemm", gemm.output);
}

template <class T>
Value<T> GemmResult<T>::apply_epilogue(const Value<T>& value, const Index& batch, const Index& row,
                                       const Index& column) const {
  Value<T> result = with_parameters([&] {
    return options_.epilogue ? options_.epilogue(value, row, column)
                             : options_.batched_epilogue(value, batch, row, column);
  });
  detail::note_use(id_of(result));
  return result;
}

template <class T>
Value<T> GemmResult<T>::operator()(Value<T> value, const Index& outer, const Index& inner,
                                   const Index& row, const Index& column) const {
  if (has_beta) value += beta_ * c.template load<T>(c.at(outer, inner, row, column));
  if (!has_epilogue) return value;
  const Index down = first_row_ + row, across = first_column_ + column;
  return apply_epilogue(value, outer * inner_batches + inner, is_swapped ? across : down,
                        is_swapped ? down : across);
}

template <class T>
void GemmResult<T>::prefetch(const Index& outer, const Index& inner, const Value<int>& row,
                             const Value<int>& column, int rows, int columns) const {
  // One element stands for its neighbours along c's memory.
  constexpr unsigned threads = 128, neighbours = 32;
  const unsigned lines = is_transposed ? columns : rows;
  const unsigned in_line = divide_up(is_transposed ? rows : columns, neighbours);
  CK_FOR (n, cast<unsigned>(thread_index().x) % threads, lines * in_line, threads, Unroll{1}) {
    const Value<int> line = n / in_line, place = n % in_line * neighbours;
    const Index down = row * rows + (is_transposed ? place : line);
    const Index across = column * columns + (is_transposed ? line : place);
    const Value<T> unknown;
    CK_IF (down < rows_ && across < columns_) {
      detail::prefetch_loads(
          [&] { detail::note_use(id_of((*this)(unknown, outer, inner, down, across))); });
    }
  }
}

template class GemmResult<float>;
template class GemmResult<double>;

void finish_splits(const GemmProblem& gemm, const AnyTensor<char>& parts) {
  const std::size_t size = gemm.batches() * gemm.c.rows() * gemm.c.columns();
  const int group = size >= 1 << 17 && gemm.c.shape[gemm.c.inner_axis()] % 4 == 0 ? 4 : 1;
  launch_dependent(*gemm.device, gemm.stream, "gemm_finish", size / group, [&](const auto& index) {
    if (gemm.sum_type() == type_of<float>) {
      trace_body(FinishKernel<float>(gemm, parts, group, index));
    } else {
      trace_body(FinishKernel<double>(gemm, parts, group, index));
    }
  });
}

}  // namespace cukiln::algorithms
