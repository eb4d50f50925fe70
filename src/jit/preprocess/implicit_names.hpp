#pragma once

#include <string>
#include <vector>

#include "jit/preprocess/mentioned_names.hpp"

// nvcc includes much of the C and C++ libraries in every source, and runs the host's preprocessor.
// Giving NVRTC all of that would slow it, and clash with sources that declare such names
// themselves.
namespace cukiln::jit {

/// Defines the macros and the C library's types that the source mentions: `__BYTE_ORDER__`,
/// `FLT_MAX`, `uint32_t`. Those that it declares for itself are left out, unless `gives_all`, which
/// also gives the rest of <stdint.h> and <float.h>, for names that macros paste together.
std::string implicit_definitions(const Survey& survey, bool gives_all);

/// Whether the source declares for itself a name that `implicit_definitions` could give it.
bool declares_implicit_name(const Survey& survey);

/// The lines that define the macros for the host's compiler, system and processor, such as
/// `__GNUC__`, that the source mentions and no flag sets.
std::vector<std::string_view> platform_macros(const Survey& survey, const Settings& settings);

/// Includes the stand-ins for what the source takes from `std`.
std::string implicit_includes(const Survey& survey);

/// Whether the source mentions an integer type that is `long` under nvcc.
bool names_64_bit_type(const Survey& survey);

}  // namespace cukiln::jit
