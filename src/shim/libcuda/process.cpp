#include "shim/libcuda/process.hpp"

#include "cpu/process.hpp"
#include "cpu/table.hpp"
#include "shim/export.hpp"
#include "shim/session/reports.hpp"
#include "shim/session/settings.hpp"

namespace cukiln::shim {
namespace {

thread_local const char* outermost_call = nullptr;
thread_local unsigned call_depth = 0;

void report_misuse(std::string_view reason) {
  session::report_misuse(std::string(outermost_call).append(": ").append(reason));
}

const driver::Table& start() {
  const session::Settings& settings = session::settings();
  cpu::process() = {.profile = image::find_cpu_profile(settings.device),
                    .device_count = settings.device_count,
                    .report_misuse = report_misuse};
  return cpu::table();
}

}  // namespace

const driver::Table& table() {
  static const driver::Table& started = start();
  return started;
}

extern "C" void cukiln_begin_call(const char* name, bool is_per_thread) {
  if (call_depth++ > 0) return;
  outermost_call = name;
  cpu::is_null_stream_per_thread = is_per_thread;
}

extern "C" void cukiln_end_call() { --call_depth; }

extern "C" unsigned cukiln_unsupported(const char* name) {
  session::report_unsupported(name);
  return CUDA_ERROR_NOT_SUPPORTED;
}

}  // namespace cukiln::shim
