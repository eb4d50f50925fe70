#pragma once

#include <cukiln/image.hpp>
#include <cukiln/options.hpp>

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace cukiln {

namespace jit {
struct InputState;
}

/// What an input holds.
enum class InputKind {
  automatic,  ///< Detected from the content.
  cuda,       ///< CUDA C++.
  ptx,        ///< PTX text.
  cubin,      ///< Machine code, finished or relocatable.
  fatbin,     ///< Code for several targets.
  object,     ///< A host object file, shared library or program that nvcc built.
  archive,    ///< A static library. Only the members that the other inputs need are linked.
  lto_ir,     ///< The result of `nvcc -ltoir`.
  image,      ///< What `Image::save` wrote.
};

/// The kind in words: `CUDA C++`, `a cubin`.
std::string_view to_string(InputKind kind);

/// Something to build from. Immutable and cheap to copy.
class Input {
 public:
  /// A file. It is read at each build, so a later edit takes effect.
  static Input file(const Path& path, InputKind kind = InputKind::automatic);
  /// CUDA C++. `name` appears in messages, and `#include "…"` looks beside it.
  static Input cuda(std::string text, std::string name = "source.cu");
  /// PTX. `name` appears in messages.
  static Input ptx(std::string text, std::string name = "source.ptx");
  /// An input of any kind from memory. The bytes are copied.
  static Input bytes(std::span<const std::byte> bytes, std::string name,
                     InputKind kind = InputKind::automatic);
  /// An earlier build, usually a relocatable one.
  static Input image(const Image& image);

  /// The same input, with options for it alone. They add to any that it has.
  Input with(InputOptions options) const;

  /// The file's path, or the name given.
  const std::string& name() const;

 private:
  friend struct detail::Access;
  explicit Input(std::shared_ptr<const jit::InputState> state) : state_(std::move(state)) {}

  std::shared_ptr<const jit::InputState> state_;
};

}  // namespace cukiln
