#pragma once

#include <cukiln/options.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// NVRTC has no standard library. A stand-in for `<name>` is the header `cukiln/std/name`, made of a
// file in `headers/std`, of the names that `headers/std_names.txt` takes from libcu++, or of both.
namespace cukiln::jit {

/// What nvcc gives every source without an include: `INT_MAX`, `M_PI`, `INFINITY`…
inline constexpr std::string_view prelude_header = "cukiln/prelude.h";

/// The device-side header for Progress.
inline constexpr std::string_view progress_header_name = "cukiln/progress.cuh";

/// Every header that cukiln gives NVRTC: those two, the stand-ins, and the toolkit's patched ones.
const std::vector<Header>& standard_headers();

/// The entry of `standard_headers` with this name, or null.
const Header* find_standard_header(std::string_view name);

/// The name by which NVRTC finds what a user's `#include <name>` means, if cukiln or the toolkit
/// has that header.
std::optional<std::string> nvrtc_header_name(std::string_view name);

/// Whether the stand-in for `name` includes libcu++ or CUB, and so is slow to compile.
bool is_heavy_stand_in(std::string_view name);

/// The stand-in that declares `std::name`; empty if none does.
std::string_view stand_in_declaring(std::string_view name);

/// Whether the stand-in for `name` needs a header of libcu++, which this toolkit may lack.
bool is_in_libcudacxx(std::string_view name);

/// Whether `name` is a header of the host's C or C++ library, or of POSIX.
bool is_host_library_header(std::string_view name);

}  // namespace cukiln::jit
