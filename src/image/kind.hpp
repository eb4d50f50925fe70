#pragma once

#include <cukiln/input.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace cukiln::image {

inline constexpr std::string_view saved_image_magic =
    "\x89"
    "CUKILN\n";

/// The kind of binary that `bytes` begin as, if any.
std::optional<InputKind> binary_kind(std::string_view bytes);

/// What `bytes` are, in words, if they are of a format that cukiln does not take.
std::optional<std::string_view> foreign_format(std::string_view bytes);

/// Refuses a file as `identify` would, as far as its first bytes and its size tell. Gives the most
/// bytes that a file of its kind may have.
std::size_t check_head(std::string_view head, std::optional<std::uint64_t> size,
                       const std::string& name, InputKind expected);

/// Tells the kind of `content`, or checks it against `expected`, and decodes it if it is text.
/// Throws InputError for empty, foreign and mislabelled content.
InputKind identify(std::string& content, const std::string& name, InputKind expected);

}  // namespace cukiln::image
