#pragma once

// Tensors in global memory to which tiles are stored.

#include <cukiln/tiles/registers.hpp>
#include <cukiln/tiles/source.hpp>

#include <functional>
#include <memory>

namespace cukiln::detail {

struct DestinationState;

struct DestinationTile {
  const DestinationState* destination;
  TileIndex index;
};

template <class T>
using Epilogue = std::function<Value<T>(const Value<T>&, const Value<std::int64_t>&,
                                        const Value<std::int64_t>&)>;

template <class T>
void store_tile(const DestinationTile& to, const TileState<T>& from, const Epilogue<T>& epilogue);

}  // namespace cukiln::detail

namespace cukiln::tiles {

/// A tensor of `float`, `double`, `Half` or `BFloat16` that the consumers store, tile by tile. Make
/// it in the kernel, before `specialize`. Elements outside the tensor are left out.
class Destination {
 public:
  using Tile = detail::DestinationTile;  ///< What `store` takes.

  /// `view` is a MatrixView or a TensorView. `rows` and `columns` are those of one consumer's tile.
  template <class View>
  Destination(const View& view, int rows, int columns, detail::Site site = detail::Site::here())
      : Destination(TensorView(view).template erased<char>(), rows, columns, site) {}
  /// For the library.
  Destination(const detail::AnyTensor<char>& tensor, int rows, int columns,
              detail::Site site = detail::Site::here());

  /// The tile at `(row, column)`, which count tiles, after an index for each batch axis.
  template <class... Indices>
  Tile tile(const detail::FirstCoordinate& first, const Indices&... others) const {
    return {state_.get(), detail::TileIndex::of(first, others...)};
  }

 private:
  std::shared_ptr<const detail::DestinationState> state_;
};

/// Rounds a tile of `float` or `double` to the destination's type, and stores it. The kernel must
/// not read those elements afterwards.
template <class T>
void store(const Destination::Tile& to, const Registers<T>& from) {
  static_assert(std::is_floating_point_v<T>, "store takes a tile of float or double");
  detail::store_tile(to, detail::landed(from), {});
}

/// Stores `epilogue(element, row, column)`, with indices of 64 bits. It is called only for elements
/// within the tensor, maybe several times, and may read the one that it replaces. Unlike in `map`,
/// neighbouring threads have neighbouring elements and the code is a loop, which suits reads of
/// memory and long functions.
template <class T, class Epilogue>
void store(const Destination::Tile& to, const Registers<T>& from, Epilogue epilogue) {
  static_assert(std::is_floating_point_v<T>, "store takes a tile of float or double");
  detail::store_tile<T>(to, detail::landed(from), [&](const auto&... arguments) -> Value<T> {
    return detail::call_sharing(epilogue, arguments...);
  });
}

}  // namespace cukiln::tiles
