#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cukiln::cli {

/// Whether `path` ends in `ending`, ignoring case. `ending` must be in lower case.
bool has_ending(std::string_view path, std::string_view ending);

/// Sees a file's first bytes, and its size unless it is a pipe. It throws to refuse the file.
using HeadCheck = std::function<void(std::string_view head, std::optional<std::uint64_t> size)>;

/// A file's or a pipe's bytes, if `check` lets them be read. Throws InputError.
std::string read_data(const std::string& path, const HeadCheck& check);

/// Throws InputError if `write_data` is sure to fail, so that no long run is wasted.
void require_writable(const std::string& path);

/// Throws ArgumentError if `path` leads to the same file as one of `inputs`.
void require_no_input(const std::string& path, const std::vector<std::string>& inputs);

/// Writes a whole file; a failure leaves the old one. Throws InputError.
void write_data(const std::string& path, std::string_view bytes);

}  // namespace cukiln::cli
