#pragma once

#include <cukiln/input.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace cukiln::image {

inline constexpr std::string_view saved_image_magic =
    "\x89"
    "CUKILN\n";

/// The kind of binary that the magic number in `bytes` indicates, if any.
std::optional<InputKind> binary_kind(std::string_view bytes);

/// A description of the format of `bytes`, if cukiln recognises it but does not accept it.
std::optional<std::string_view> foreign_format(std::string_view bytes);

/// Does the checks of `identify` that need only a file's first bytes and its size. Returns the size
/// limit for files of that kind.
std::size_t check_head(std::string_view head, std::optional<std::uint64_t> size,
                       const std::string& name, InputKind expected);

/// Detects the kind of `content`, or checks it against `expected`, and decodes text in place.
/// Throws InputError for empty, unsupported and mislabelled content.
InputKind identify(std::string& content, const std::string& name, InputKind expected);

}  // namespace cukiln::image
