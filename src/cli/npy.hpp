#pragma once

#include <string>
#include <string_view>

#include "element.hpp"

namespace cukiln::cli {

/// Whether a file begins as NumPy's do.
bool is_npy(std::string_view head);

/// Refuses a file as `read_npy` would, as far as its first bytes and its size tell.
void check_npy_head(std::string_view head, std::optional<std::uint64_t> size,
                    const std::string& file);

/// Reads NumPy's format, versions 1 to 3, into C order and this machine's byte order. Booleans
/// become `u8`, and complex numbers pairs of reals. Throws InputError, naming `file`.
Array read_npy(std::string_view bytes, const std::string& file);

/// Version 1 of the format. NumPy has no bfloat16, so that is widened to float32.
std::string write_npy(const Array& array);

}  // namespace cukiln::cli
