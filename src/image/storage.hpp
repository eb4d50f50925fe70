#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "image/program.hpp"

// Programs and units as bytes. docs/architecture.md gives the format.
namespace cukiln::image {

std::string store_program(const Program& program);

/// Throws InputError, naming `file`, if its first bytes or its size show that it is no such image.
void check_image_head(std::string_view head, std::optional<std::uint64_t> size,
                      const std::string& file);

/// Throws InputError, naming `file`, unless `bytes` are a whole image of a version that we know.
std::shared_ptr<const Program> restore_program(std::string_view bytes, const std::string& file);

/// A cache entry. `key` is stored too, so that a file under another's name is no hit.
std::string store_unit(const Unit& unit, const Hash& key);

/// Null unless `bytes` are the whole entry for `key`, of this version.
SharedUnit restore_unit(std::string_view bytes, const Hash& key);

}  // namespace cukiln::image
