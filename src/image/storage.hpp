#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "image/program.hpp"

// Serialises saved images and cache entries. docs/architecture.md gives the format.
namespace cukiln::image {

std::string store_program(const Program& program);

/// Throws InputError, naming `file`, if `head` or `size` shows that it is not a loadable image.
void check_image_head(std::string_view head, std::optional<std::uint64_t> size,
                      const std::string& file);

/// Throws InputError, naming `file`, unless `bytes` are a whole image of a version that we know.
std::shared_ptr<const Program> restore_program(std::string_view bytes, const std::string& file);

/// Serialises a cache entry. `key` is stored too, so that a renamed file is not a hit.
std::string store_unit(const Unit& unit, const Hash& key);

/// Null unless `bytes` are the whole entry for `key`, of this version.
SharedUnit restore_unit(std::string_view bytes, const Hash& key);

}  // namespace cukiln::image
