#include "ptx/progress/code.hpp"

#include "support/format.hpp"
#include "support/immortal.hpp"

namespace cukiln::ptx::progress {

const std::string& advance_code() {
  static const Immortal<std::string> code(formatted(R"({{
  .reg .b32 %ck_unit;
  .reg .b64 %ck_counter;
  mov.u32 %ck_unit, %smid;
  and.b32 %ck_unit, %ck_unit, {0};
  mad.wide.u32 %ck_counter, %ck_unit, {1}, %0;
  red.relaxed.gpu.global.add.u64 [%ck_counter+{2}], %1;
}})",
                                                    counter_count - 1, counter_stride, counters));
  return *code;
}

const std::string& cancelled_code() {
  static const Immortal<std::string> code(formatted(R"({{
  .reg .b32 %ck_then, %ck_now, %ck_age, %ck_flag, %ck_seen, %ck_tries;
  .reg .b64 %ck_pair, %ck_host;
  .reg .pred %ck_enough, %ck_elected;
  // Each is read as it is written, and has a cache line to itself; else the reads miss the cache.
  ld.relaxed.cta.global.b32 %ck_then, [%1];
  ld.relaxed.cta.global.b32 %ck_flag, [%1+{0}];
  mov.u32 %ck_now, %globaltimer_lo;
  add.u32 %ck_now, %ck_now, 32768;  // A copy may have been renewed since the clock was read.
  sub.u32 %ck_age, %ck_now, %ck_then;
  setp.lt.u32 %ck_enough, %ck_age, 262144;
  setp.ne.or.u32 %ck_enough, %ck_flag, 0, %ck_enough;
  @%ck_enough bra ck_known;

  ld.relaxed.gpu.global.b64 %ck_pair, [%1+{1}];
  mov.b64 {{%ck_then, %ck_flag}}, %ck_pair;
  sub.u32 %ck_age, %ck_now, %ck_then;
  sub.u32 %ck_now, %ck_now, 32768;
  setp.lt.u32 %ck_enough, %ck_age, 131072;
  setp.ne.or.u32 %ck_enough, %ck_flag, 0, %ck_enough;
  @%ck_enough bra ck_keep;

  // Atomics on one address queue too, so only one lane of a warp stands, and only if none has won.
  activemask.b32 %ck_tries;
  mov.u32 %ck_seen, %lanemask_lt;
  and.b32 %ck_tries, %ck_tries, %ck_seen;
  ld.relaxed.gpu.global.b32 %ck_seen, [%1+{2}];
  setp.eq.u32 %ck_elected, %ck_tries, 0;
  setp.eq.and.u32 %ck_elected, %ck_seen, %ck_then, %ck_elected;
  @%ck_elected atom.relaxed.gpu.global.cas.b32 %ck_seen, [%1+{2}], %ck_then, %ck_now;
  setp.eq.and.u32 %ck_elected, %ck_seen, %ck_then, %ck_elected;
  @%ck_elected ld.global.u64 %ck_host, [%1+{3}];
  @%ck_elected ld.relaxed.sys.global.u32 %ck_flag, [%ck_host];
  mov.b64 %ck_pair, {{%ck_now, %ck_flag}};
  @%ck_elected st.relaxed.gpu.global.b64 [%1+{1}], %ck_pair;
  setp.lt.or.u32 %ck_enough, %ck_age, 786432, %ck_elected;
  @%ck_enough bra ck_keep;

  // After a long silence, the others wait a moment for the answer.
  mov.u32 %ck_tries, 64;
ck_wait:
  nanosleep.u32 1000;
  ld.relaxed.gpu.global.b64 %ck_pair, [%1+{1}];
  mov.b64 {{%ck_seen, %ck_flag}}, %ck_pair;
  sub.u32 %ck_tries, %ck_tries, 1;
  setp.ne.u32 %ck_enough, %ck_seen, %ck_then;
  setp.eq.or.u32 %ck_enough, %ck_tries, 0, %ck_enough;
  @!%ck_enough bra ck_wait;
ck_keep:
  mov.u32 %ck_now, %globaltimer_lo;
  st.relaxed.cta.global.b32 [%1], %ck_now;
  setp.ne.u32 %ck_enough, %ck_flag, 0;
  @%ck_enough st.relaxed.cta.global.b32 [%1+{0}], 1;
ck_known:
  mov.b32 %0, %ck_flag;
}})",
                                                    near_flag, far_copy, election_time,
                                                    host_flag_address));
  return *code;
}

}  // namespace cukiln::ptx::progress
