#pragma once

#include <cstddef>
#include <string_view>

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

/// The byte offsets in the state that a kernel is given the address of.
enum Offset : std::size_t {
  cancelled_view = 8,  ///< Seen from here, the flag is set. It has its own counters.
  near_flag = 128,     ///< Its time is at 0.
  far_copy = 256,      ///< A time and a flag, 32 bits each, and then the time of the last election.
  host_flag_address = 272,
  counters = 384,
  counter_stride = 128,
  counter_count = 32,
  state_bytes = counters + counter_count * counter_stride,
};

/// A block of PTX that adds `%1` steps to the state at `%0`. Both have 64 bits.
inline constexpr std::string_view advance = R"({
  .reg .b32 %ck_unit;
  .reg .b64 %ck_counter;
  mov.u32 %ck_unit, %smid;
  and.b32 %ck_unit, %ck_unit, 31;
  mad.wide.u32 %ck_counter, %ck_unit, 128, %0;
  red.relaxed.gpu.global.add.u64 [%ck_counter+384], %1;
})";

/// A block that sets `%0`, of 32 bits, to whether the state at `%1` is cancelled.
inline constexpr std::string_view cancelled = R"({
  .reg .b32 %ck_then, %ck_now, %ck_age, %ck_flag, %ck_seen, %ck_tries;
  .reg .b64 %ck_pair, %ck_host;
  .reg .pred %ck_enough, %ck_elected;
  // Each is read as it is written, and has a cache line to itself; else the reads miss the cache.
  ld.relaxed.cta.global.b32 %ck_then, [%1];
  ld.relaxed.cta.global.b32 %ck_flag, [%1+128];
  mov.u32 %ck_now, %globaltimer_lo;
  add.u32 %ck_now, %ck_now, 32768;  // A copy may have been renewed since the clock was read.
  sub.u32 %ck_age, %ck_now, %ck_then;
  setp.lt.u32 %ck_enough, %ck_age, 262144;
  setp.ne.or.u32 %ck_enough, %ck_flag, 0, %ck_enough;
  @%ck_enough bra ck_known;

  ld.relaxed.gpu.global.b64 %ck_pair, [%1+256];
  mov.b64 {%ck_then, %ck_flag}, %ck_pair;
  sub.u32 %ck_age, %ck_now, %ck_then;
  sub.u32 %ck_now, %ck_now, 32768;
  setp.lt.u32 %ck_enough, %ck_age, 131072;
  setp.ne.or.u32 %ck_enough, %ck_flag, 0, %ck_enough;
  @%ck_enough bra ck_keep;

  // Atomics on one address queue too, so only one lane of a warp stands, and only if none has won.
  activemask.b32 %ck_tries;
  mov.u32 %ck_seen, %lanemask_lt;
  and.b32 %ck_tries, %ck_tries, %ck_seen;
  ld.relaxed.gpu.global.b32 %ck_seen, [%1+264];
  setp.eq.u32 %ck_elected, %ck_tries, 0;
  setp.eq.and.u32 %ck_elected, %ck_seen, %ck_then, %ck_elected;
  @%ck_elected atom.relaxed.gpu.global.cas.b32 %ck_seen, [%1+264], %ck_then, %ck_now;
  setp.eq.and.u32 %ck_elected, %ck_seen, %ck_then, %ck_elected;
  @%ck_elected ld.global.u64 %ck_host, [%1+272];
  @%ck_elected ld.relaxed.sys.global.u32 %ck_flag, [%ck_host];
  mov.b64 %ck_pair, {%ck_now, %ck_flag};
  @%ck_elected st.relaxed.gpu.global.b64 [%1+256], %ck_pair;
  setp.lt.or.u32 %ck_enough, %ck_age, 786432, %ck_elected;
  @%ck_enough bra ck_keep;

  // After a long silence, the others wait a moment for the answer.
  mov.u32 %ck_tries, 64;
ck_wait:
  nanosleep.u32 1000;
  ld.relaxed.gpu.global.b64 %ck_pair, [%1+256];
  mov.b64 {%ck_seen, %ck_flag}, %ck_pair;
  sub.u32 %ck_tries, %ck_tries, 1;
  setp.ne.u32 %ck_enough, %ck_seen, %ck_then;
  setp.eq.or.u32 %ck_enough, %ck_tries, 0, %ck_enough;
  @!%ck_enough bra ck_wait;
ck_keep:
  mov.u32 %ck_now, %globaltimer_lo;
  st.relaxed.cta.global.b32 [%1], %ck_now;
  setp.ne.u32 %ck_enough, %ck_flag, 0;
  @%ck_enough st.relaxed.cta.global.b32 [%1+128], 1;
ck_known:
  mov.b32 %0, %ck_flag;
})";

/// What the near flag is loaded into, here and in instrumented kernels.
inline constexpr std::string_view flag_register = "%ck_flag";

/// What these need.
inline constexpr int lowest_version = 63;
inline constexpr std::string_view lowest_target = "sm_70";

}  // namespace cukiln::ptx::progress
