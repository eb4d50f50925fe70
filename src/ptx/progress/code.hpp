#pragma once

#include <cstddef>
#include <string>

// The device side of Progress, shared by CUDA C++, lambdas, the builder and instrumented kernels.
//
// Steps are counted in device memory with a non-blocking `red`, on a counter chosen by the
// multiprocessor's number. The host copies the counters out to read them.
//
// The host cancels with a store to mapped memory, which needs no driver call. Device reads of that
// memory take a microsecond and are serialised, so a kernel reads a copy in its multiprocessor's
// cache (the near flag). When that is 0.2 ms old, it reads a copy in the L2 cache (the far copy),
// which one elected thread refreshes from the host.
namespace cukiln::ptx::progress {

// Byte offsets within the Progress state, whose address the kernel receives.
// clang-format off
inline constexpr std::size_t
    cancelled_view = 8,  // Base of a pre-cancelled view of the state, with its own counters.
    near_flag = 128,     // Its timestamp is at offset 0.
    far_copy = 256,      // A time and a flag, 32 bits each.
    election_time = 264,
    host_flag_address = 272,
    counters = 384, counter_stride = 128, counter_count = 32,
    state_bytes = counters + counter_count * counter_stride;
// clang-format on

/// A block of PTX that adds `%1` steps to the state at `%0`. Both have 64 bits.
const std::string& advance_code();

/// A block that sets `%0`, of 32 bits, to whether the state at `%1` is cancelled.
const std::string& cancelled_code();

/// The register that receives the near flag, here and in instrumented kernels.
inline constexpr std::string_view flag_register = "%ck_flag";

/// The PTX version and target that these blocks require.
inline constexpr int lowest_version = 63;
inline constexpr std::string_view lowest_target = "sm_70";

}  // namespace cukiln::ptx::progress
