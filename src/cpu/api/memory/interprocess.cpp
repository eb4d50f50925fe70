// Memory and events that processes share.

#include <unistd.h>

#include <cstring>
#include <thread>

#include "cpu/api/streams/event.hpp"
#include "cpu/api/work.hpp"

namespace cukiln::cpu {

class SharedEvent {
 public:
  struct Counts {
    std::atomic<std::uint64_t> recorded, reached;
    std::atomic<std::uint64_t> recorder;  ///< Its process, above its descriptor of this file.
    std::atomic<bool> follows_fault;
  };

  explicit SharedEvent(FileDescriptor file)
      : file_(std::move(file)), page_(Storage::shared(file_, sizeof(Counts))) {}

  Counts& counts() const { return *reinterpret_cast<Counts*>(page_.data()); }
  const SharedName& name() const { return name_; }

  /// Whether the record number `turn` has been reached, or never will be.
  bool is_past(std::uint64_t turn, Context& context) const {
    if (counts().reached >= turn) {
      if (counts().follows_fault) {
        context.poison(
            {CUDA_ERROR_LAUNCH_FAILED,
             "a kernel of another process faulted before an event that this one waits for"});
      }
      return true;
    }
    const std::uint64_t recorder = counts().recorder;
    const SharedName theirs{static_cast<int>(recorder >> 32), static_cast<int>(recorder),
                            name_.inode};
    if (!theirs.is_open() && counts().reached < turn) {
      context.poison({CUDA_ERROR_LAUNCH_FAILED,
                      "another process recorded an event that this one waits for, and ended before "
                      "its stream got there"});
    }
    return context.is_stopped();
  }

 private:
  FileDescriptor file_;
  Storage page_;
  SharedName name_ = SharedName::of(file_);
};

namespace {

template <class Handle>
Handle handle_of(const SharedName& name) {
  Handle handle{};
  std::memcpy(handle.reserved.data(), &name, sizeof name);
  return handle;
}

/// The file that `handle` names, and its size.
template <class Handle>
std::pair<FileDescriptor, std::size_t> open_handle(const Handle& handle) {
  SharedName name;
  std::memcpy(static_cast<void*>(&name), handle.reserved.data(), sizeof name);
  require(name.process != getpid(), CUDA_ERROR_INVALID_CONTEXT);
  FileDescriptor file = name.open();
  const std::optional<FileStatus> status = file_status(file);
  require(status.has_value(), CUDA_ERROR_INVALID_HANDLE);
  return {std::move(file), status.value_or(FileStatus{}).size};
}

}  // namespace

std::shared_ptr<SharedEvent> make_shared_event() {
  return std::make_shared<SharedEvent>(make_shared_file(sizeof(SharedEvent::Counts)));
}

TaskPointer record_shared(const std::shared_ptr<SharedEvent>& event,
                          const std::shared_ptr<Context>& context) {
  const SharedName& name = event->name();
  event->counts().recorder = static_cast<std::uint64_t>(name.process) << 32 | name.descriptor;
  const std::uint64_t turn = ++event->counts().recorded;
  return std::make_shared<Task>([=](const TaskPointer&) {
    if (context->fault()) event->counts().follows_fault = true;
    std::atomic<std::uint64_t>& reached = event->counts().reached;
    for (std::uint64_t old = reached; old < turn && !reached.compare_exchange_weak(old, turn);) {
    }
    return true;
  });
}

bool is_reached(const SharedEvent& event, Context& context) {
  return event.is_past(event.counts().recorded, context);
}

TaskPointer await_shared(const std::shared_ptr<SharedEvent>& event,
                         const std::shared_ptr<Context>& context) {
  return blocking_task([=, turn = event->counts().recorded.load()](const Task&) {
    while (!event->is_past(turn, *context)) {
      std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
  });
}

void cuIpcGetEventHandle(CUipcEventHandle* handle, CUevent event) {
  const std::shared_ptr<SharedEvent> shared = object_of<Event>(event)->shared;
  require(shared != nullptr, CUDA_ERROR_INVALID_HANDLE);
  out(handle) = handle_of<CUipcEventHandle>(shared->name());
}

void cuIpcOpenEventHandle(CUevent* event, CUipcEventHandle handle) {
  const std::shared_ptr<Context> context = healthy_context();
  auto [file, size] = open_handle(handle);
  require(size == sizeof(SharedEvent::Counts), CUDA_ERROR_INVALID_HANDLE);
  give_handle(
      event,
      std::make_shared<Event>(context, false, std::make_shared<SharedEvent>(std::move(file))),
      context.get());
}

void cuIpcGetMemHandle(CUipcMemHandle* handle, Address address) {
  const std::shared_ptr<Context> context = healthy_context();
  const AddressSpace::Pin pin;
  const Allocation* memory = address_space().find(address);
  require(handle && memory && memory->holds(address, 1) &&
          memory->kind == Allocation::Kind::buffer && !memory->pool);
  context->synchronize();
  *handle = handle_of<CUipcMemHandle>(address_space().share(memory->begin));
}

void cuIpcOpenMemHandle(Address* address, CUipcMemHandle handle, unsigned flags) {
  require(address != nullptr && flags == CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS);
  const auto [file, size] = open_handle(handle);
  *address =
      address_space()
          .adopt(Allocation::Kind::imported, *healthy_context(), Storage::shared(file, size), size)
          .begin;
}

void cuIpcCloseMemHandle(Address address) { free_when_idle(address, Allocation::Kind::imported); }

}  // namespace cukiln::cpu
