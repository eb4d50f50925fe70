#include "runtime/connection.hpp"

#include "support/format.hpp"
#include "support/log.hpp"

namespace cukiln::runtime {
namespace {

driver::Device device_of(const driver::Table& table, driver::Context context) {
  require(table, table.context_push(context), "use the borrowed context");
  driver::Device device = 0;
  const Status status = table.context_device(&device);
  table.context_pop(&context);
  require(table, status, "use the borrowed context");
  return device;
}

}  // namespace

Connection::Connection(const driver::Table& driver_table, int index, bool is_private)
    : table(driver_table),
      info(read_device_info(table, index)),
      ownership_(is_private ? Ownership::sole : Ownership::primary) {
  const std::string action = "open " + info.id;
  require(table, table.device_get(&device_, index), action.c_str());
  if (!is_private) {
    require(table, table.primary_retain(&native_, device_), action.c_str());
    return;
  }
  require(table, table.context_create(&native_, 0, device_), action.c_str());
  driver::Context popped = nullptr;
  table.context_pop(&popped);  // Creating it made it current.
}

Connection::Connection(const driver::Table& driver_table, driver::Context borrowed)
    : table(driver_table),
      info(read_device_info(table, device_of(table, borrowed))),
      device_(device_of(table, borrowed)),
      native_(borrowed),
      ownership_(Ownership::borrowed) {}

Connection::~Connection() {
  if (witness_.has_forked()) return;
  if (ownership_ == Ownership::sole) table.context_destroy(native_);
  if (ownership_ == Ownership::primary) table.primary_release(device_);
}

void Connection::retain_as_primary() {
  if (ownership_ != Ownership::borrowed) return;
  driver::Context same = nullptr;
  require(table, table.primary_retain(&same, device_), ("open " + info.id).c_str());
  ownership_ = Ownership::primary;
}

Connection::Current::Current(const Connection& connection) {
  connection.check_process();
  driver::Context current = nullptr;
  connection.table.context_current(&current);
  if (current == connection.native_) return;
  // A destructor that gave up here would lose what it has to release, so there is a second try.
  Status status = connection.table.context_push(connection.native_);
  if (status != Status::success) status = connection.table.context_push(connection.native_);
  require(connection.table, status, "use the device's context");
  pushed_ = &connection.table;
}

Connection::Current::~Current() {
  driver::Context popped = nullptr;
  if (pushed_ != nullptr) pushed_->context_pop(&popped);
}

void Connection::fail(Status status, std::string_view action) const {
  const std::lock_guard lock(mutex_);
  if (fault_) {
    throw FaultError(formatted("cannot {}: {} was lost to an earlier fault: {}", action, info.id,
                               fault_->what()),
                     fault_->details());
  }
  if (!is_sticky(status)) {
    throw DeviceError(formatted("cannot {}: {}", action, describe(table, status)),
                      {.status = static_cast<int>(status)});
  }
  fault_ = describe_fault(status);
  has_fault_.store(true, std::memory_order_release);
  throw FaultError(*fault_);
}

FaultError Connection::describe_fault(Status status) const {
  ErrorDetails details{.status = static_cast<int>(status)};
  if (!is_fault(status)) {
    return FaultError(formatted("{} was lost: {}", info.id, describe(table, status)),
                      std::move(details));
  }
  if (table.extension.fault_report != nullptr) {
    const Current current(*this);
    const char* file = nullptr;
    if (const char* report = table.extension.fault_report(&file, &details.line)) {
      if (file != nullptr) details.file = file;
      return FaultError(report, std::move(details));
    }
  }
  std::string message = formatted("a kernel faulted on {}: {}", info.id, describe(table, status));
  const unsigned last = last_kernel_.load(std::memory_order_relaxed);
  if (last != 0 && kernel_count_ - last < recent_kernels_.size()) {
    message += ". The last one launched was " + recent_kernels_[last % recent_kernels_.size()];
  }
  if (status != Status::assertion) {
    message += ". The CPU device (CUKILN_DEVICE=cpu) names the thread and the source line";
  }
  return FaultError(message, std::move(details));
}

void Connection::report_quietly() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    // At exit, the driver may shut down before the user's statics do.
    const auto status = static_cast<Status>(error.details().status);
    if (status != Status::deinitialized && status != Status::context_is_destroyed) {
      log_message(LogLevel::warning, error.what());
    }
  } catch (...) {
    log_message(LogLevel::warning, "a device's resource could not be released");
  }
}

unsigned Connection::register_kernel(const std::string& name) {
  const std::lock_guard lock(mutex_);
  recent_kernels_[++kernel_count_ % recent_kernels_.size()] = name;
  return kernel_count_;
}

}  // namespace cukiln::runtime
