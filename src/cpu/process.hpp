// How the CPU driver serves its process. The defaults suit cukiln's runtime; libcuda.so.1 changes
// them before its first call.
#pragma once

#include <string_view>

#include "image/profile.hpp"

namespace cukiln::cpu {

struct Process {
  const image::Profile* profile = nullptr;  ///< Of every device. Null: they take each in turn.
  int device_count = image::cpu_ordinals;
  void (*report_misuse)(std::string_view reason) = [](std::string_view) {};
};

inline Process& process() {
  static constinit Process settings;
  return settings;
}

/// Whether the null stream means the calling thread's own, as in a `_ptsz` call.
inline thread_local bool is_null_stream_per_thread = false;

}  // namespace cukiln::cpu
