#pragma once

#include <cukiln/device_info.hpp>
#include <cukiln/error.hpp>

#include <array>
#include <atomic>
#include <mutex>
#include <optional>
#include <string>

#include "driver/system.hpp"
#include "driver/table.hpp"
#include "support/process.hpp"

namespace cukiln::runtime {

using driver::Status;

/// Reads what a device is. It needs no context.
DeviceInfo read_device_info(const driver::Table& table, int index);

/// A driver context, and the calls into it: it makes the context current, turns statuses into
/// exceptions, and remembers the fault that poisoned it.
class Connection {
 public:
  Connection(const driver::Table& driver_table, int index, bool is_private);
  Connection(const driver::Table& driver_table, driver::Context borrowed);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  const driver::Table table;
  const DeviceInfo info;

  driver::Device device() const { return device_; }
  driver::Context native() const { return native_; }
  /// Zero if the driver does not know it.
  int attribute(driver::DeviceAttribute which) const {
    int value = 0;
    table.device_attribute(&value, which, device_);
    return value;
  }
  bool has(driver::DeviceAttribute which) const { return attribute(which) != 0; }
  /// Whether one driver serves both.
  bool shares_driver(const Connection& other) const { return table.init == other.table.init; }

  /// For the primary context. If it was borrowed, it no longer needs its lender to keep it. Only
  /// one thread at a time may call this.
  void retain_as_primary();

  /// Makes the context current on this thread, until its destruction.
  class Current {
   public:
    explicit Current(const Connection& connection);
    Current(const Current&) = delete;
    Current& operator=(const Current&) = delete;
    ~Current();

   private:
    const driver::Table* pushed_ = nullptr;
  };

  void check_process() const {
    if (witness_.has_forked()) [[unlikely]]
      driver::throw_forked();
  }

  /// Throws unless `status` is success. `action` completes "cannot …".
  void check(Status status, std::string_view action) const {
    if (status != Status::success) [[unlikely]]
      fail(status, action);
  }
  [[noreturn]] void fail(Status status, std::string_view action) const;

  /// Whether a polled operation is done.
  bool is_ready(Status status, std::string_view action) const {
    if (status != Status::not_ready) check(status, action);
    return status == Status::success;
  }

  /// Runs `work` with the context current, for a destructor. What it throws goes to the log hook,
  /// unless it is old news or the process is ending; in a forked child, nothing is run.
  template <class Work>
  void quietly(Work work) const noexcept {
    if (witness_.has_forked()) return;
    const bool had_fault = has_fault();
    try {
      const Current current(*this);
      work();
    } catch (...) {
      if (!had_fault) report_quietly();
    }
  }

  bool has_fault() const { return has_fault_.load(std::memory_order_acquire); }

  /// Gives a kernel the number by which `note_launch` knows it.
  unsigned register_kernel(const std::string& name);
  /// A GPU does not say which kernel faulted, so the last one launched is named.
  void note_launch(unsigned kernel) { last_kernel_.store(kernel, std::memory_order_relaxed); }

 private:
  FaultError describe_fault(Status status) const;
  static void report_quietly() noexcept;

  ForkWitness witness_;
  driver::Device device_ = 0;
  driver::Context native_ = nullptr;
  enum class Ownership { primary, sole, borrowed } ownership_;

  mutable std::mutex mutex_;
  mutable std::optional<FaultError> fault_;
  mutable std::atomic<bool> has_fault_ = false;
  std::atomic<unsigned> last_kernel_ = 0;
  unsigned kernel_count_ = 0;
  std::array<std::string, 256> recent_kernels_;
};

}  // namespace cukiln::runtime
