#pragma once

#include <cstddef>
#include <string>

// The device's side of Progress, once for CUDA C++, lambdas, the builder and instrumented kernels.
//
// Steps are counted in device memory, on a counter that depends on the multiprocessor, by an atomic
// that waits for nothing. The host copies the counters out when it wants to look.
//
// The host cancels by a store to mapped memory, so that it needs no driver call. Reading that takes
// a microsecond, and readers queue. So a kernel reads a copy in its multiprocessor's cache. When
// that is 0.2 ms old it reads a copy in the L2 cache, which one elected thread renews from the
// host.
namespace cukiln::ptx::progress {

// The byte offsets in the state that a kernel is given the address of.
// clang-format off
inline constexpr std::size_t
    cancelled_view = 8,  // Seen from here, the flag is set. It has its own counters.
    near_flag = 128,     // Its time is at 0.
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

/// What the near flag is loaded into, here and in instrumented kernels.
inline constexpr std::string_view flag_register = "%ck_flag";

/// What these need.
inline constexpr int lowest_version = 63;
inline constexpr std::string_view lowest_target = "sm_70";

}  // namespace cukiln::ptx::progress
