#include "image/embedded_ptx.hpp"

#include <algorithm>

#include "image/debug_ptx.hpp"
#include "support/text.hpp"

namespace cukiln::image {
namespace {

std::vector<std::string> ptx_of(const Piece& piece, const std::string& name) {
  if (piece.kind == InputKind::ptx) return {decode_text(piece.unpack(), name)};
  if (piece.kind != InputKind::cubin) return {};
  const std::string bytes = piece.unpack();
  return debug_ptx_of(Elf(Bytes(bytes, name)));
}

}  // namespace

std::vector<std::string> best_ptx(const Contained& contained, const Target& target) {
  std::vector<Piece> pieces = contained.pieces;
  std::ranges::stable_sort(pieces, std::greater(), [&](const Piece& piece) {
    return std::pair(preference(piece.architecture, target), piece.kind == InputKind::ptx);
  });
  for (const Piece& piece : pieces) {
    if (auto texts = ptx_of(piece, contained.name); !texts.empty()) return texts;
  }
  return {};
}

bool is_device_runtime(std::string_view ptx) {
  constexpr std::string_view launch = " __cudaCDP2LaunchDeviceV2";
  for (std::size_t at = 0; (at = ptx.find(launch, at)) != std::string_view::npos; ++at) {
    if (ptx.substr(ptx.rfind('\n', at) + 1).starts_with(".visible")) return true;
  }
  return false;
}

}  // namespace cukiln::image
