#pragma once

#include <algorithm>

#include "cpu/hardware.hpp"
#include "cpu/texture/texel_format.hpp"
#include "driver/arrays.hpp"

namespace cukiln::cpu {

using driver::Geometry;

/// A column, a row, and a slice or layer. Each face of a cubemap is a layer.
using TexelIndex = std::array<std::int64_t, 3>;

/// Texels in device memory, row after row: an array, or the memory under a texture.
struct Texels {
  Address address = 0;
  TexelFormat format;
  Geometry geometry = Geometry::one_d;
  TexelIndex size{};  ///< 1 in a dimension that the geometry lacks.
  std::size_t pitch = 0;
  bool is_linear_memory = false;  ///< As `CU_RESOURCE_TYPE_LINEAR` is.
  unsigned levels = 1;  ///< Of detail. Each follows the one before; the rest is the first's.

  /// The texels of an array, which have no address yet.
  static Texels of_array(TexelFormat format, Geometry geometry, const TexelIndex& size) {
    // The pitch aligns any access.
    return {0, format, geometry, size, round_up(size[0] * format.bytes(), sizeof(Texel))};
  }
  /// The levels from `n` on. With `n` equal to `levels`, the address is the end of the last.
  Texels from_level(unsigned n) const {
    if (n == 0) return *this;
    const auto halved = [](std::int64_t extent) { return std::max<std::int64_t>(extent / 2, 1); };
    const std::int64_t depth = geometry == Geometry::three_d ? halved(size[2]) : size[2];
    Texels next = of_array(format, geometry, {halved(size[0]), halved(size[1]), depth});
    next.address = address + pitch * size[1] * size[2];
    next.levels = levels - 1;
    return next.from_level(n - 1);
  }

  std::size_t row_bytes() const { return size[0] * format.bytes(); }
  Address row_address(const TexelIndex& index) const {
    return address + (index[2] * size[1] + index[1]) * pitch;
  }
  /// Zero if `index` is outside.
  Address address_of(const TexelIndex& index) const {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (index[axis] < 0 || index[axis] >= size[axis]) return 0;
    }
    return row_address(index) + index[0] * format.bytes();
  }
};

}  // namespace cukiln::cpu
