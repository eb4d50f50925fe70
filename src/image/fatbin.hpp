#pragma once

#include <cukiln/input.hpp>

#include <vector>

#include "image/architecture.hpp"
#include "support/bytes.hpp"

namespace cukiln::image {

inline constexpr std::string_view fatbin_magic = "\x50\xED\x55\xBA";

/// The most that one compressed payload may unpack to: 1 GiB.
inline constexpr std::size_t max_unpacked_size = std::size_t{1} << 30;

/// A fatbin entry: code for one target, possibly compressed. It points into its file's bytes.
struct Piece {
  enum class Packing { none, lz4, zstd };

  InputKind kind;  ///< `ptx`, `cubin` or `lto_ir`.
  Architecture architecture;
  Bytes payload;  ///< For LTO IR the whole fatbin, which only nvJitLink can unpack.
  Packing packing = Packing::none;
  std::uint64_t unpacked_size = 0;

  std::string unpack() const;
  std::string target_name() const;
};

/// The fatbin that begins at `start`, with the length given by its header.
std::string_view fatbin_at(const char* start);

/// The pieces of each fatbin in `bytes`, which holds one or more end to end.
std::vector<std::vector<Piece>> read_fatbins(Bytes bytes);

}  // namespace cukiln::image
