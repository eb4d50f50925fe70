#include <cukiln/device.hpp>

#include "runtime/device/context.hpp"

namespace cukiln {

CountReport Device::take_counts() const {
  const runtime::Context& context = state_of(*this);
  if (!context.counted_sources) {
    throw ArgumentError(
        "this device collects no counts: open one with Device::cpu({.collect_counts = true})");
  }
  wait();
  const runtime::Context::Current current(context);
  std::vector<LineCounts> lines;
  context.check(context.table.extension.take_counts(&lines), "take the counts");
  return context.counted_sources->report_on(std::move(lines));
}

}  // namespace cukiln
