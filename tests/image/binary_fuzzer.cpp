#include <cukiln/error.hpp>

#include "image/containers.hpp"
#include "image/embedded_ptx.hpp"
#include "image/kind.hpp"
#include "image/storage.hpp"

namespace {

using namespace cukiln;

/// A saved image with its size and checksum put right, so that the fields behind them are reached.
std::string resealed(std::string bytes) {
  constexpr std::size_t size_at = 16, checksum_at = 24, payload_at = 40;
  if (bytes.size() < payload_at) return bytes;
  const std::uint64_t size = bytes.size() - payload_at;
  const Hash checksum = hash_of(std::string_view(bytes).substr(payload_at));
  std::memcpy(&bytes[size_at], &size, sizeof size);
  std::memcpy(&bytes[checksum_at], &checksum, sizeof checksum);
  return bytes;
}

void read_everything(std::string bytes) {
  const std::string name = "fuzzed";
  const InputKind kind = image::identify(bytes, name, InputKind::automatic);
  if (kind == InputKind::cuda || kind == InputKind::ptx) return;
  if (kind == InputKind::image) {
    image::restore_program(resealed(bytes), name);
    return;
  }
  for (const image::Contained& contained : image::read_container(kind, bytes, name)) {
    image::choose_unit(contained, Target("sm_90"));
    image::best_ptx(contained, Target("cpu"));
    for (const image::Piece& piece : contained.pieces) image::unpack_unit(name, piece);
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    read_everything({reinterpret_cast<const char*>(data), size});
  } catch (const Error&) {
    return 0;  // A refusal is a good answer.
  }
  return 0;
}
