// Memory and events that processes share.

#include <unistd.h>

#include <cstring>
#include <thread>

#include "cpu/api/memory/allocations.hpp"
#include "cpu/api/streams/event.hpp"
#include "support/immortal.hpp"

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
Handle handle_of(const auto& name) {
  Handle handle{};
  static_assert(sizeof name <= sizeof handle);
  std::memcpy(handle.reserved.data(), &name, sizeof name);
  return handle;
}

template <class Name = SharedName>
Name name_in(const auto& handle) {
  Name name;
  std::memcpy(static_cast<void*>(&name), handle.reserved.data(), sizeof name);
  return name;
}

/// The file, and its size.
std::pair<FileDescriptor, std::size_t> open_name(const SharedName& name, CUresult otherwise) {
  FileDescriptor file = name.open();
  const std::optional<FileStatus> status = file_status(file);
  require(status.has_value(), otherwise);
  return {std::move(file), status.value_or(FileStatus{}).size};
}

std::pair<FileDescriptor, std::size_t> open_handle(const auto& handle) {
  require(name_in(handle).process != getpid(), CUDA_ERROR_INVALID_CONTEXT);
  return open_name(name_in(handle), CUDA_ERROR_INVALID_HANDLE);
}

SharedName share_buffer(Address address, bool is_of_pool) {
  const std::shared_ptr<Context> context = healthy_context();
  const FoundAllocation memory(address);
  require(memory.is(Allocation::Kind::buffer) &&
          (is_of_pool ? memory->pool && memory->pool->file : !memory->pool));
  if (const std::shared_ptr<Context> owner = memory->context.lock()) owner->synchronize();
  return address_space().share(memory->begin);
}

/// What `CUmemPoolPtrExportData` holds.
struct PooledName {
  SharedName buffer;
  std::uint64_t pool = 0;  ///< The inode of its file.
};

/// A context that opens a handle again gets the same address, and must close it as often.
struct OpenedMemory {
  struct Entry {
    std::weak_ptr<Context> context;
    std::uint64_t inode = 0;
    std::size_t count = 1;
  };

  static OpenedMemory& all() {
    static const Immortal<OpenedMemory> opened;
    return *opened;
  }

  std::mutex mutex;
  std::map<Address, Entry> by_address;
};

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
  require(handle != nullptr);
  *handle = handle_of<CUipcMemHandle>(share_buffer(address, false));
}

void cuIpcOpenMemHandle(Address* address, CUipcMemHandle handle, unsigned flags) {
  require(address != nullptr && flags == CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS);
  const std::shared_ptr<Context> context = healthy_context();
  const auto [file, size] = open_handle(handle);
  OpenedMemory& opened = OpenedMemory::all();
  const std::lock_guard lock(opened.mutex);
  for (auto& [known, entry] : opened.by_address) {
    if (entry.inode != name_in(handle).inode || entry.context.lock() != context) continue;
    ++entry.count;
    *address = known;
    return;
  }
  *address = address_space()
                 .adopt(Allocation::Kind::imported, *context, Storage::shared(file, size), size)
                 .begin;
  opened.by_address[*address] = {context, name_in(handle).inode};
}

void cuIpcCloseMemHandle(Address address) {
  const std::shared_ptr<Context> context = freeing_context();
  {
    OpenedMemory& opened = OpenedMemory::all();
    const std::lock_guard lock(opened.mutex);
    const auto found = opened.by_address.find(address);
    if (found != opened.by_address.end() && --found->second.count > 0) return;
    opened.by_address.erase(address);
  }
  give_up(address, {Allocation::Kind::imported}, "another process's memory");
  free_when_idle(*context, address);
}

void cuMemPoolExportPointer(CUmemPoolPtrExportData* data, Address address) {
  require(data != nullptr);
  const SharedName buffer = share_buffer(address, true);
  const SharedName pool = SharedName::of(FoundAllocation(address)->pool->file);
  *data = handle_of<CUmemPoolPtrExportData>(PooledName{buffer, pool.inode});
}

void cuMemPoolImportPointer(Address* address, CUmemoryPool handle, CUmemPoolPtrExportData* data) {
  const std::shared_ptr<Pool> pool = object_of<Pool>(handle, CUDA_ERROR_INVALID_VALUE);
  require(address != nullptr && pool->is_imported);
  const auto name = name_in<PooledName>(out(data));
  require(name.pool == SharedName::of(pool->file).inode);
  const auto [file, size] = open_name(name.buffer, CUDA_ERROR_INVALID_VALUE);
  *address = address_space()
                 .adopt(Allocation::Kind::imported, *healthy_context(), Storage::shared(file, size),
                        size, pool)
                 .begin;
}

}  // namespace cukiln::cpu
