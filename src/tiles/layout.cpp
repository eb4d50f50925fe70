#include "tiles/layout.hpp"

#include <numeric>

namespace cukiln::tiles {
namespace {

/// What a line's number changes in the offsets of its bytes.
template <class Number>
auto swizzle_of(const SharedLayout& layout, const Number& line) {
  return line * layout.width >> 3 & (layout.width - 16);
}

}  // namespace

Value<unsigned> first_own_row() {
  const TileBlock& block = TileBlock::current();
  return block.warp % group_warps * warp_rows + block.lane / 4;
}

Value<unsigned> first_own_column() { return TileBlock::current().lane % 4 * 2; }

SharedLayout layout_for(const Type& type, int rows, int columns, bool is_transposed) {
  if (!is_convertible(type) && !is_fp8(type)) {
    refuse(formatted("a tile's elements are {}, but must be float, double, Half, BFloat16 or fp8",
                     to_string(type)));
  }
  constexpr int longest = 4096;
  require(rows > 0 && columns > 0 && rows % 8 == 0 && columns % 8 == 0 && rows <= longest &&
              columns <= longest,
          "a tile is {} x {}, but its rows and columns must be multiples of 8, up to {}", rows,
          columns, longest);
  SharedLayout layout{type, is_transposed ? columns : rows, is_transposed ? rows : columns,
                      is_transposed};
  require(layout.line_bytes() % 32 == 0,
          "a tile is {} x {} and its {} run along memory, but {} x {} = {} bytes are no multiple "
          "of 32",
          rows, columns, is_transposed ? "columns" : "rows", layout.length, type.size,
          layout.line_bytes());
  layout.width = std::gcd(layout.line_bytes(), 128);
  layout.panel_bytes = layout.lines * layout.width;
  return layout;
}

Value<unsigned> offset_of(const SharedLayout& layout, const Value<unsigned>& line,
                          const Value<unsigned>& byte) {
  return byte / layout.width * layout.panel_bytes + line * layout.width +
         (byte % layout.width ^ swizzle_of(layout, line));
}

Cursor::Cursor(const SharedState& tile, const Value<unsigned>& row, const Value<unsigned>& column)
    : tile_(tile),
      own_(offset_of(tile, tile.is_transposed ? column : row,
                     (tile.is_transposed ? row : column) * tile.element_size())) {}

Pointer<char> Cursor::at(int rows, int columns) {
  const int line = tile_.is_transposed ? columns : rows;
  const int byte = (tile_.is_transposed ? rows : columns) * tile_.element_size();
  const int in_panel = byte % tile_.width, flipped = (in_panel & ~15) ^ swizzle_of(tile_, line);
  if (!swizzled_.contains(flipped)) swizzled_.emplace(flipped, tile_.first + (own_ ^ flipped));
  return swizzled_.at(flipped) +
         (byte / tile_.width * tile_.panel_bytes + line * tile_.width + in_panel % 16);
}

void free_staging(const TileBlock& block) {
  if (block.has_bulk_stores) instruction("cp.async.bulk.wait_group.read", 0);
  warp_barrier();
}

template <class T>
void write_run(const SharedState& to, const Value<unsigned>& row, const TileState<T>& from, int run,
               int first_column) {
  const TileBlock& block = TileBlock::current();
  const int first = first_column / 4, count = to.columns() / 4;
  if (block.is_hopper() && has_16_bits(to.type) && sizeof(T) == sizeof(float) && count % 4 == 0) {
    // Each lane gives the address of a line of one of four 8 x 8 matrices.
    const Value<unsigned> line = block.lane % 8, down = block.lane & 8,
                          across = block.lane / 16 * 8;
    Cursor cursor = to.is_transposed ? Cursor(to, row + down, across + line)
                                     : Cursor(to, row + down + line, across);
    for (int j = 0; j < count; j += 4) {
      const auto pair = [&](int i, int column) {
        return pack_pair(from.at(2 * run + i, first + j + column),
                         from.at(2 * run + i, first + j + column + 1), to.type);
      };
      instruction(to.is_transposed ? "stmatrix.sync.aligned.m8n8.x4.trans.shared.b16"
                                   : "stmatrix.sync.aligned.m8n8.x4.shared.b16",
                  cursor.at(0, own_column(j)),
                  std::array{pair(0, 0), pair(1, 0), pair(0, 2), pair(1, 2)});
    }
    return;
  }
  Cursor cursor(to, row + block.lane / 4, first_own_column());
  // A store of two floats ties their registers, and a product by fused multiply-adds then takes a
  // quarter longer.
  const bool is_from_wgmma = from.product > 0;
  const int together = to.is_transposed || (to.type == type_of<float> && !is_from_wgmma) ? 1 : 2;
  for (int j = 0; j < count; j += together) {
    for (int i = 0; i < 2; ++i) {
      store_numbers(cursor.at(own_row(i), own_column(j)), to.type,
                    std::span(&from.at(2 * run + i, first + j), together));
    }
  }
}

template void write_run(const SharedState&, const Value<unsigned>&, const TileState<float>&, int,
                        int);
template void write_run(const SharedState&, const Value<unsigned>&, const TileState<double>&, int,
                        int);

}  // namespace cukiln::tiles
