// The driver's life in a process: its start, its calls, forks and the exit.

#include "shim/libcuda/process.hpp"

#include <pthread.h>

#include <atomic>
#include <charconv>
#include <cstdlib>
#include <cstring>
#include <future>
#include <set>
#include <thread>

#include "cpu/library/print.hpp"
#include "cpu/memory/address_space.hpp"
#include "cpu/process.hpp"
#include "cpu/schedule/context.hpp"
#include "cpu/table.hpp"
#include "shim/export.hpp"
#include "shim/session/reports.hpp"
#include "shim/session/settings.hpp"
#include "support/text.hpp"

namespace cukiln::shim {
namespace {

enum class State { dormant, started, forked };
std::atomic<State> state = State::dormant;

thread_local const char* outermost_call = nullptr;
thread_local unsigned call_depth = 0;

/// The list in CUDA_VISIBLE_DEVICES ends before the first item that names no device. The devices
/// are alike, so only its length matters.
int visible_devices(int present) {
  const char* list = std::getenv("CUDA_VISIBLE_DEVICES");
  if (list == nullptr) return present;
  std::set<int> seen;
  for (const std::string_view item : split(list, ',')) {
    const std::string_view digits = trimmed(item);
    int ordinal = -1;
    std::from_chars(digits.data(), digits.data() + digits.size(), ordinal);
    if (ordinal < 0 || ordinal >= present) break;
    if (!seen.insert(ordinal).second) return 0;
  }
  return static_cast<int>(seen.size());
}

void report_misuse(std::string_view reason) noexcept {
  // nvcc turns <<<...>>> into __cudaLaunchKernel.
  const char* name = outermost_call + std::strspn(outermost_call, "_");
  session::report_misuse(std::string(name).append(": ").append(reason));
}

void report_context(cpu::Context& context) {
  if (context.is_counting) session::report_counts(context.tally->take());
  if (!session::settings().list_leaks) return;
  for (const std::string& leak : cpu::address_space().leaks(&context)) session::report_leak(leak);
}

/// Programs rely on a reset to end their kernels' work, and to show what those printed.
void finish_context(cpu::Context& context) {
  context.synchronize();
  report_context(context);
}

/// A GPU would abandon the work that is queued, but its faults are worth a short wait.
void wait_at_exit() {
  constexpr std::chrono::seconds patience{2};
  if (state != State::started) return;
  cpu::set_printing(cpu::Printing::never);
  std::packaged_task<void()> wait([] {
    for (const auto& context : cpu::live_contexts()) context->synchronize();
  });
  const std::future<void> end = wait.get_future();
  std::thread(std::move(wait)).detach();
  end.wait_for(patience);
  cpu::set_printing(cpu::Printing::at_waits);
}

/// Runs after the program's static destructors, which may free memory and launch kernels.
[[gnu::destructor]] void report_at_exit() {
  if (state != State::started) return;
  for (const auto& context : cpu::live_contexts()) report_context(*context);
}

CUresult set_up() {
  const session::Settings& settings = session::settings();
  const int count = visible_devices(settings.device_count);
  if (count == 0) return CUDA_ERROR_NO_DEVICE;
  cpu::process() = {.profile = image::find_cpu_profile(settings.device),
                    .device_count = count,
                    .checks = (settings.check_races ? driver::check_races : 0U) |
                              (settings.check_uninitialized ? driver::check_uninitialized : 0U),
                    .is_counting = settings.collect_counts,
                    .report_misuse = report_misuse,
                    .report_missing_ptx = session::report_missing_ptx,
                    .report_newer_ptx = session::report_newer_ptx,
                    .report_refusal = session::report_refusal,
                    .before_end = finish_context};
  cpu::Context::observe_faults(
      [](const cpu::Fault& fault) { session::report_fault(fault.report); });
  cpu::set_printing(cpu::Printing::at_waits);
  std::atexit(wait_at_exit);
  // The child has none of the device's threads, and may have inherited their locks.
  pthread_atfork(nullptr, nullptr, [] { state = State::forked; });
  state = State::started;
  return CUDA_SUCCESS;
}

CUresult start(unsigned flags) {
  if (state == State::forked) return CUDA_ERROR_NOT_INITIALIZED;
  if (flags != 0) return CUDA_ERROR_INVALID_VALUE;
  static const CUresult status = set_up();
  return status;
}

driver::Table dormant_table() {
  driver::Table entries;
#define CU_FUNCTION(need, name, ...) \
  entries.name = [](auto...) { return CUDA_ERROR_NOT_INITIALIZED; };
#include "driver/api.def"
  entries.cuInit = start;
  entries.cuDriverGetVersion = cpu::table().cuDriverGetVersion;
  entries.cuGetErrorName = cpu::table().cuGetErrorName;
  entries.cuGetErrorString = cpu::table().cuGetErrorString;
  return entries;
}

}  // namespace

const driver::Table& table() {
  static const driver::Table dormant = dormant_table();
  return state == State::started ? cpu::table() : dormant;
}

extern "C" void cukiln_begin_call(const char* name, bool is_per_thread) {
  if (call_depth++ > 0) return;
  outermost_call = name;
  cpu::is_null_stream_per_thread = is_per_thread;
}

extern "C" void cukiln_end_call() { --call_depth; }

extern "C" bool cukiln_is_call_per_thread() { return cpu::is_null_stream_per_thread; }

extern "C" void cukiln_misuse(const char* reason) { report_misuse(reason); }

extern "C" unsigned cukiln_unsupported(const char* name) {
  session::report_unsupported(name);
  return CUDA_ERROR_NOT_SUPPORTED;
}

extern "C" CUresult cuGetExportTable(const void** exports, const CUuuid*) {
  session::report_closed_library(__builtin_return_address(0));
  if (exports) *exports = nullptr;
  return CUDA_ERROR_NOT_SUPPORTED;
}

}  // namespace cukiln::shim
