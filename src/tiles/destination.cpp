// Stores a register tile. Each warp passes its rows through its staging memory, a chunk at a time,
// and then the copy engine or the warp itself writes whole lines.

#include <algorithm>
#include <numeric>

#include "tiles/global.hpp"
#include "tiles/layout.hpp"

namespace cukiln::detail {

using namespace tiles;

struct DestinationState {
  DestinationState(const AnyTensor<char>& tensor, int tile_rows, int tile_columns)
      : DestinationState({tensor, tensor.bytes, tensor.type}, tile_rows, tile_columns, 0) {}

  GlobalTensor global;
  GlobalAddresses addresses;
  int rows, columns;
  SharedLayout box;  ///< Of a bulk store.

 private:
  DestinationState(const AnyTensor<const char>& tensor, int tile_rows, int tile_columns, int)
      : global(tensor), addresses(tensor), rows(tile_rows), columns(tile_columns) {
    if (!is_convertible(tensor.type)) {
      refuse(
          formatted("a Destination's elements are {}, but must be float, double, Half or BFloat16",
                    to_string(tensor.type)));
    }
    require(rows > 0 && rows % run_rows == 0 && columns > 0 && columns % 8 == 0,
            "a Destination's tile is {} x {}, but its rows must be a multiple of 64, and its "
            "columns of 8",
            rows, columns);
    const int size = static_cast<int>(tensor.type.size);
    const int box_columns = std::gcd(columns, least_staging_bytes / warp_rows / size);
    // A bulk store fills up the last 16 bytes of a line.
    if (global.suits_tensor_map && global.alignment == 16 &&
        (global.is_transposed || box_columns * size >= 32)) {
      box = layout_for(tensor.type, warp_rows, box_columns, global.is_transposed);
      global.make_map(tensor, box.lines, box.width);
      TileBlock::current().has_bulk_stores = true;
    }
    note_in_trace({rows, columns, global.alignment, global.map.has_value()});
  }
};

namespace {

/// The corner of the warp's chunk that begins `rows` and `columns` into the tile.
Corner chunk_corner(const GlobalTensor& global, const Corner& tile, const Value<int>& rows,
                    const Value<int>& columns) {
  const Value<int> down = rows + TileBlock::current().warp % group_warps * warp_rows;
  return {tile.outer_batch, tile.inner_batch, tile.line + (global.is_transposed ? columns : down),
          tile.place + (global.is_transposed ? down : columns)};
}

template <class T>
void store_in_bulk(const DestinationState& to, const Corner& corner, const TileState<T>& from) {
  const TileBlock& block = TileBlock::current();
  const int buffers = block.staging_bytes / least_staging_bytes;
  const Value<bool> issues = block.lane == 0 && (corner.outer_batch | corner.inner_batch |
                                                 corner.line | corner.place) >= 0;
  int chunk = 0;
  for (int run = 0; run < to.rows / run_rows; ++run) {
    for (int column = 0; column < to.columns; column += to.box.columns(), ++chunk) {
      if (chunk == 0 || chunk >= buffers) {
        instruction("cp.async.bulk.wait_group.read", chunk == 0 ? 0 : buffers - 1);
        warp_barrier();
      }
      const SharedState staged{to.box, block.staging() + chunk % buffers * least_staging_bytes};
      write_run(staged, 0, from, run, column);
      instruction("fence.proxy.async.shared::cta");
      warp_barrier();
      const Corner at = chunk_corner(to.global, corner, run * run_rows, column);
      CK_IF (issues) {
        instruction("cp.async.bulk.tensor.4d.global.shared::cta.bulk_group",
                    to.global.operand_at(at, 0, 0), staged.first);
      }
      instruction("cp.async.bulk.commit_group");
    }
  }
}

/// Stores a staged chunk that begins within the tensor. Lanes beyond its edge take the last
/// elements again, so that the epilogue needs no branch and its loads can all be in flight.
template <class T>
void store_chunk(const DestinationState& to, const Corner& corner, const SharedState& staged,
                 const Epilogue<T>& epilogue, LibraryCode& library) {
  const GlobalTensor& global = to.global;
  const GlobalAddresses& tensor = to.addresses;
  const Value<unsigned>& lane = TileBlock::current().lane;
  const int together = std::min<int>(global.alignment / global.type.size, 16 / sizeof(T));
  const int across = std::min(staged.length / together, warp_threads), down = warp_threads / across;
  const Value<int> last_line = tensor.lines - corner.line - 1;
  const Value<int> last_place = tensor.length - corner.place - together;
  const Value<int> own_line = lane / across, own_place = lane % across * together;
  const auto for_each_access = [&](const auto& access) {
    for (int line = 0; line < staged.lines; line += down) {
      for (int place = 0; place < staged.length; place += across * together) access(line, place);
    }
  };

  std::vector<Value<T>> values;
  values.reserve(staged.lines * staged.length / warp_threads);
  for_each_access([&](int more_lines, int more_places) {
    const Value<int> line = min(own_line + more_lines, last_line);
    const Value<int> place = min(own_place + more_places, last_place);
    const auto read = load_numbers<T>(staged.first + offset_of(staged, line, place * sizeof(T)),
                                      staged.type, together);
    // In 64 bits, the assembler sees that neighbours' addresses differ by a constant.
    const Value<std::int64_t> outer = corner.line + line, first = corner.place + place;
    for (int i = 0; i < together; ++i) {
      const Value<std::int64_t> inner = first + i;
      const auto finish = [&] {
        return global.is_transposed ? epilogue(read[i], inner, outer)
                                    : epilogue(read[i], outer, inner);
      };
      values.push_back(epilogue ? library.call_user(finish) : read[i]);
    }
  });
  warp_barrier();

  // The constructor was given the tensor as writable.
  const Pointer<char> first(
      id_of(tensor.at(corner, corner.line + own_line, corner.place + own_place)));
  const Value<T>* next = values.data();
  for_each_access([&](int line, int place) {
    CK_IF (own_line + line <= last_line && own_place + place <= last_place) {
      store_numbers(first + (line * tensor.line_stride + place * tensor.place_stride), global.type,
                    std::span(next, together));
    }
    next += together;
  });
}

template <class T>
void store_by_lanes(const DestinationState& to, const Corner& corner, const TileState<T>& from,
                    const Epilogue<T>& epilogue, LibraryCode& library) {
  const TileBlock& block = TileBlock::current();
  const GlobalTensor& global = to.global;
  const int columns =
      std::gcd(to.columns, block.staging_bytes / warp_rows / static_cast<int>(sizeof(T)));
  const int in_run = to.columns / columns, chunks = to.rows / run_rows * in_run;
  const SharedState staged{layout_for(type_of<T>, warp_rows, columns, global.is_transposed),
                           block.staging()};
  free_staging(block);
  CK_FOR (chunk, 0U, chunks, Unroll{1}) {
    const Corner at =
        chunk_corner(global, corner, chunk / in_run * run_rows, chunk % in_run * columns);
    CK_IF (to.addresses.has_batch(at) && cast<unsigned>(at.line) < to.addresses.lines &&
           cast<unsigned>(at.place) < to.addresses.length) {
      for (int each = 0; each < chunks; ++each) {
        CK_IF (chunk == each) write_run(staged, 0, from, each / in_run, each % in_run * columns);
      }
      warp_barrier();
      store_chunk(to, at, staged, epilogue, library);
    }
  }
}

}  // namespace

template <class T>
void store_tile(const DestinationTile& to, const TileState<T>& from, const Epilogue<T>& epilogue) {
  TileBlock::in(Role::consumer, "store", to.index.site);
  const DestinationState& it = *to.destination;
  require(from.shape == TileShape{it.rows, it.columns},
          "a register tile of {} x {} is stored to a Destination whose tiles are {} x {}",
          from.shape.rows, from.shape.columns, it.rows, it.columns);
  LibraryCode library(to.index.site);
  const Corner corner = it.global.corner_of(to.index, it.rows, it.columns);
  if (it.global.map && !epilogue) return store_in_bulk(it, corner, from);
  store_by_lanes(it, corner, from, epilogue, library);
}

template void store_tile(const DestinationTile&, const TileState<float>&, const Epilogue<float>&);
template void store_tile(const DestinationTile&, const TileState<double>&, const Epilogue<double>&);

}  // namespace cukiln::detail

cukiln::tiles::Destination::Destination(const detail::AnyTensor<char>& tensor, int rows,
                                        int columns, detail::Site site) {
  const TileBlock& block = TileBlock::in(Role::both, "a new Destination", site);
  tensor.check_elements_apart(block.name, "a Destination");
  const LibraryCode library;
  state_ = std::make_shared<detail::DestinationState>(tensor, rows, columns);
}
