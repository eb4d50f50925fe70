#include "image/fatbin.hpp"

#include <lz4.h>
#include <zstd.h>

#include <optional>

namespace cukiln::image {
namespace {

struct FatbinHeader {
  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t header_size;
  std::uint64_t size;
};

struct EntryHeader {
  enum Kind : std::uint16_t { ptx = 1, cubin = 2, lto_ir = 8 };
  enum Flag : std::uint64_t { lz4 = 0x2000, zstd = 0x8000, specific = 0x100000, family = 0x200000 };

  std::uint16_t kind;
  std::uint16_t version;
  std::uint32_t header_size;
  std::uint64_t size;
  std::uint32_t packed_size;
  std::uint32_t options_offset;
  std::uint32_t code_version;
  std::uint32_t capability;
  std::uint64_t name;
  std::uint64_t flags;
  std::uint64_t key;
  std::uint64_t unpacked_size;

  bool has(Flag flag) const { return (flags & flag) != 0; }
};

std::optional<Piece> read_piece(const EntryHeader& entry, Bytes payload, Bytes fatbin) {
  const char variant = entry.has(EntryHeader::specific) ? 'a'
                       : entry.has(EntryHeader::family) ? 'f'
                                                        : '\0';
  const Architecture architecture{static_cast<int>(entry.capability & 0xFFFF), variant};
  if (entry.kind == EntryHeader::lto_ir) return Piece{InputKind::lto_ir, architecture, fatbin};
  if (entry.kind != EntryHeader::ptx && entry.kind != EntryHeader::cubin) return std::nullopt;

  const InputKind kind = entry.kind == EntryHeader::ptx ? InputKind::ptx : InputKind::cubin;
  if (!entry.has(EntryHeader::lz4) && !entry.has(EntryHeader::zstd)) {
    return Piece{kind, architecture, payload};
  }
  return Piece{kind, architecture, payload.slice(0, entry.packed_size),
               entry.has(EntryHeader::zstd) ? Piece::Packing::zstd : Piece::Packing::lz4,
               entry.unpacked_size};
}

std::vector<Piece> read_pieces(Bytes fatbin, std::size_t offset) {
  std::vector<Piece> pieces;
  while (offset < fatbin.size()) {
    const auto entry = fatbin.read<EntryHeader>(offset);
    if (entry.header_size < sizeof entry) fatbin.fail("a fatbin entry's header is too short");
    const Bytes payload = fatbin.slice(offset + entry.header_size, entry.size);
    if (const auto piece = read_piece(entry, payload, fatbin)) pieces.push_back(*piece);
    offset += entry.header_size + entry.size;
  }
  return pieces;
}

/// Grows the output as it decompresses, so that a false `size` cannot force a large allocation.
std::optional<std::string> unpack_zstd(std::string_view packed, std::size_t size) {
  const std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> state(ZSTD_createDCtx(),
                                                                      ZSTD_freeDCtx);
  std::string result;
  ZSTD_inBuffer in{packed.data(), packed.size(), 0};
  ZSTD_outBuffer out{};
  while (out.pos == result.size() && result.size() <= size) {
    result.resize(std::min(size + 1, std::max(result.size() * 4, packed.size() * 32 + 1)));
    out = {result.data(), result.size(), out.pos};
    const std::size_t wanted = ZSTD_decompressStream(state.get(), &out, &in);
    if (ZSTD_isError(wanted) != 0) break;
    if (wanted != 0) continue;
    result.resize(out.pos);
    return result;
  }
  return std::nullopt;
}

std::optional<std::string> unpack_lz4(std::string_view packed, std::size_t size) {
  constexpr std::size_t best_ratio = 255;
  if (packed.size() > max_unpacked_size || size > packed.size() * best_ratio) return std::nullopt;
  std::string result(size, '\0');
  const int count = LZ4_decompress_safe(packed.data(), result.data(),
                                        static_cast<int>(packed.size()), static_cast<int>(size));
  if (count < 0) return std::nullopt;
  result.resize(count);
  return result;
}

}  // namespace

std::string Piece::unpack() const {
  if (packing == Packing::none) return std::string(payload.view());
  if (unpacked_size > max_unpacked_size) {
    payload.fail(formatted("its code for {} unpacks to {} bytes, past the limit of {} MiB",
                           target_name(), unpacked_size, max_unpacked_size >> 20));
  }
  auto result =
      (packing == Packing::zstd ? unpack_zstd : unpack_lz4)(payload.view(), unpacked_size);
  if (!result || result->size() != unpacked_size) {
    payload.fail(formatted("its code for {} does not unpack", target_name()));
  }
  return std::move(*result);
}

std::string Piece::target_name() const {
  return kind == InputKind::cubin ? architecture.machine_name() : architecture.ptx_name();
}

std::string_view fatbin_at(const char* start) {
  const auto header = Bytes({start, sizeof(FatbinHeader)}, {}).read<FatbinHeader>(0);
  return {start, header.header_size + header.size};
}

std::vector<std::vector<Piece>> read_fatbins(Bytes bytes) {
  std::vector<std::vector<Piece>> fatbins;
  // The host's linker pads between fatbins with zeros.
  for (std::size_t offset = 0;
       (offset = bytes.view().find_first_not_of('\0', offset)) != std::string_view::npos;) {
    const auto header = bytes.read<FatbinHeader>(offset);
    if (!bytes.from(offset).view().starts_with(fatbin_magic) ||
        header.header_size < sizeof header) {
      bytes.fail(formatted("there is no fatbin header at offset {}", offset));
    }
    const std::size_t size =
        header.header_size + bytes.slice(offset + header.header_size, header.size).size();
    auto pieces = read_pieces(bytes.slice(offset, size), header.header_size);
    if (!pieces.empty()) fatbins.push_back(std::move(pieces));
    offset += size;
  }
  return fatbins;
}

}  // namespace cukiln::image
