#include "algorithms/gemm/result.hpp"

#include <algorithm>

namespace cukiln::algorithms {

namespace {

std::uint8_t group_size_for(const AnyMatrix<char>& c) {
  const Region region = region_of(c);
  const std::size_t width = access_width(region.address | region.length | region.stride);
  return static_cast<std::uint8_t>(std::min<std::size_t>(width / c.type.size, 4));
}

}  // namespace

GemmResult::GemmResult(const detail::Gemm& gemm)
    : Specialized({group_size_for(gemm.c), gemm.options.beta != 0}),
      rows(gemm.c.lines),
      columns(gemm.c.length),
      type_(gemm.c.type),
      epilogue_(gemm.options.epilogue),
      c_(gemm.c.bytes),
      stride_(gemm.c.stride),
      beta_(gemm.options.beta) {
  if (!epilogue_) return;
  trace_unused_call([&] { apply_epilogue(beta_, rows, columns); }, "gemm", region_of(gemm.c));
}

Value<float> GemmResult::apply_epilogue(const Value<float>& value, const Index& row,
                                        const Index& column) const {
  Value<float> result = with_parameters([&] { return epilogue_(value, row, column); });
  detail::note_use(id_of(result));
  return result;
}

void GemmResult::store(std::vector<ProductGroup> groups, const Index& split) const {
  const auto if_within = [&](const ProductGroup& group, auto use) {
    CK_IF ((group.row < rows) & (group.column < columns)) {
      use(c_ + ((split * rows + group.row) * stride_ + group.column) * type_.size);
    }
  };

  if (has_beta) {
    // All loads come before the first use, so that they are in flight together.
    const std::size_t count = groups[0].values.size();
    std::vector<Words> before;
    for (const ProductGroup& group : groups) {
      Words& words = before.emplace_back(divide_up(count * type_.size, 4));
      if_within(group, [&](const auto& at) { assign(words, load_numbers(at, type_, count)); });
    }
    for (std::size_t i = 0; i < groups.size(); ++i) {
      const Floats held = widen(before[i], type_, count);
      for (std::size_t j = 0; j < count; ++j) groups[i].values[j] += beta_ * held[j];
    }
  }

  for (ProductGroup& group : groups) {
    if_within(group, [&](const auto& at) {
      for (int j = 0; epilogue_ && j < std::ssize(group.values); ++j) {
        group.values[j] = apply_epilogue(group.values[j], group.row, group.column + j);
      }
      store_floats(at, type_, group.values);
    });
  }
}

}  // namespace cukiln::algorithms
