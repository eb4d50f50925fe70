#pragma once

#include <string>
#include <vector>

#include "jit/preprocess/mentioned_names.hpp"

// Gives NVRTC the names that nvcc provides implicitly, through its C and C++ library includes and
// the host's preprocessor. Only the names that a source mentions are supplied: all of them would
// slow NVRTC, and clash with sources that declare such names themselves.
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

/// The `#include` lines for the stand-ins that declare the `std` names that the source uses.
std::string implicit_includes(const Survey& survey);

/// Whether the source mentions an integer type that is `long` under nvcc.
bool names_64_bit_type(const Survey& survey);

}  // namespace cukiln::jit
