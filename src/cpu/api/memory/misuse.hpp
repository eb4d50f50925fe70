#pragma once

// Says why a copy, a fill or a free is refused, since its status says only that it was.

#include <string>

#include "cpu/api/entries.hpp"

namespace cukiln::cpu {

[[noreturn]] inline void refuse_misuse(std::string reason,
                                       CUresult status = CUDA_ERROR_INVALID_VALUE) {
  throw Refusal{status, std::move(reason)};
}

/// What `address` points to, as in "a null pointer" or "at offset 4 of the 16-byte buffer at …".
std::string describe_pointer(Address address);

}  // namespace cukiln::cpu
