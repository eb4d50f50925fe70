// How the CPU driver serves its process. The defaults suit cukiln's runtime; libcuda.so.1 changes
// them before its first call.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "image/profile.hpp"

namespace cukiln::cpu {

class Context;

struct Process {
  using Report = void (*)(std::string_view text) noexcept;
  static void ignore(std::string_view) noexcept {}

  const image::Profile* profile = nullptr;  ///< Of every device. Null: they take each in turn.
  int device_count = image::cpu_ordinals;
  unsigned checks = 0;  ///< Of each new context, as `driver::Check` bits.
  bool is_counting = false;

  // What a status alone does not tell.
  Report report_misuse = ignore;       ///< See `Refusal::misuse`.
  Report report_missing_ptx = ignore;  ///< Takes the targets of the machine code.
  Report report_newer_ptx = ignore;    ///< Takes the target of PTX that is refused.
  Report report_refusal = ignore;      ///< Takes the reason why code does not load.

  /// Called while a context that is being destroyed still has its work and its memory.
  void (*before_end)(Context& context) = [](Context&) {};
};

Process& process();

std::vector<std::shared_ptr<Context>> live_contexts();

/// Whether the null stream means the calling thread's own, as in a `_ptsz` call.
inline thread_local bool is_null_stream_per_thread = false;

}  // namespace cukiln::cpu
