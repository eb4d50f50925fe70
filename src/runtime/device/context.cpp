#include "runtime/device/context.hpp"

#include <future>

#include "ptx/table.hpp"
#include "support/format.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace cukiln::runtime {
namespace {

/// The checks that every CPU device makes, as `driver::Check` bits.
unsigned checks_of_environment() {
  const std::optional<std::string> list = environment("CUKILN_CHECK");
  if (!list) return 0;
  unsigned checks = 0;
  for (const std::string_view name : split(*list, ',')) {
    if (name != "race" && name != "uninitialized") {
      throw ArgumentError(formatted(
          "CUKILN_CHECK is '{}', but must be race, uninitialized or race,uninitialized", *list));
    }
    checks |= name == "race" ? driver::check_races : driver::check_uninitialized;
  }
  return checks;
}

}  // namespace

Context::Context(const driver::Table& driver_table, int index, const DeviceOptions& options)
    : Connection(driver_table, index, options.private_context || needs_cpu_device(options)) {
  const unsigned checks = (options.check_races ? driver::check_races : 0U) |
                          (options.check_uninitialized ? driver::check_uninitialized : 0U) |
                          (table.is_cpu() ? checks_of_environment() : 0U);
  // The CPU device is faster unmerged, and its checks must see each index as a thread. But its
  // counts stand for a GPU's.
  if (table.is_cpu() && (checks != 0 || !options.collect_counts))
    merge_limits.fewest_indices = trace::MergeLimits::never;
  if (checks == 0 && !options.collect_counts) return;
  const Current current(*this);
  check(table.extension.set_checks(checks), "turn the checks on");
  if (!options.collect_counts) return;
  check(table.extension.start_counting(), "turn the counts on");
  counted_sources = std::make_unique<SourceTexts>();
}

Context::Context(const driver::Table& driver_table, CUcontext borrowed)
    : Connection(driver_table, borrowed) {}

// Synchronizing flushes the last kernels' printf output, and reports any fault not yet seen.
Context::~Context() {
  quietly([&] {
    for (const SharedQueue& queue : streams.all()) queue->wait();
  });
}

void Context::refuse_stream_of(const Context& other) const {
  throw ArgumentError(formatted("the stream belongs to another Device ({}) than the work ({})",
                                other.info.id, info.id));
}

StreamLease::~StreamLease() {
  if (queue == context->default_queue || queue->capture) return;
  context->quietly([&] { context->streams.retire(queue); });
}

Stream lease(Context& context, SharedQueue queue) {
  return detail::Access::make<Stream>(
      std::make_shared<const StreamLease>(context.shared_from_this(), std::move(queue)));
}

Device open_device(const driver::Table& table, int index, const DeviceOptions& options) {
  if ((options.check_races || options.check_uninitialized) && !table.is_cpu()) {
    throw ArgumentError(
        "only the CPU device checks for races and uninitialised reads; on a GPU, "
        "use compute-sanitizer");
  }
  if (options.collect_counts && !table.is_cpu()) {
    throw ArgumentError(
        "only the CPU device counts what each line does: use the device cpu or cpu:sm_90, or "
        "Nsight Compute (ncu) on a GPU");
  }
  // A process's first lambda needs the instruction table, so that is read while the driver makes
  // the context. If no thread can be had, the work is deferred and so never done here.
  std::future<void> reading;
  if (!table.is_cpu())
    reading = std::async(std::launch::async | std::launch::deferred, [] { ptx::all_forms(); });
  return detail::Access::make<Device>(std::make_shared<Context>(table, index, options));
}

}  // namespace cukiln::runtime
