#pragma once

// Says why a copy, a fill or a free is refused, since its status says only that it was.

#include <string>
#include <string_view>

#include "cpu/memory/allocation.hpp"

namespace cukiln::cpu {

/// `observer` is called with the reason, on the thread whose call is about to fail.
void observe_misuse(void (*observer)(std::string_view reason));

[[noreturn]] void refuse_misuse(std::string_view reason,
                                CUresult status = CUDA_ERROR_INVALID_VALUE);

/// What `address` points to, as in "a null pointer" or "at offset 4 of the 16-byte buffer at …".
std::string describe_pointer(Address address);

}  // namespace cukiln::cpu
