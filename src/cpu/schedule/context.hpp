#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "cpu/counts/tally.hpp"
#include "cpu/hardware.hpp"
#include "cpu/schedule/fault.hpp"
#include "cpu/schedule/task.hpp"

namespace cukiln::cpu {

class Context;

/// The attributes that have been set on a stream or on a kernel node.
using LaunchAttributes = std::map<CUlaunchAttributeID, CUlaunchAttributeValue>;

struct Stream {
  /// A number that no other stream of the process has had.
  static std::uint64_t new_id();

  std::shared_ptr<Context> context;
  bool is_blocking = true;  ///< Synchronizes implicitly with the null stream.
  std::atomic<int> priority = 0;
  std::uint64_t id = new_id();
  // The members below are guarded by the context's mutex.
  bool is_listed = false;  ///< In one of the context's `BusyStreams` lists.
  TaskPointer last;
  TaskPointer milestone;  ///< The host waits for this task, to bound the queue's length.
  std::size_t submissions = 0;
};

/// The limits that a user may set, with a GPU's defaults.
struct Limits {
  std::atomic<std::size_t> stack_size = 1024;
  std::atomic<std::size_t> printf_buffer_size = 1 << 20;
  std::atomic<std::size_t> heap_size = 8 << 20;
  std::atomic<std::size_t> pending_launches = 2048;
  std::atomic<std::size_t> sync_depth = 2;  ///< Before sm_90.
  std::atomic<std::size_t> l2_fetch_bytes = 64;
  std::atomic<std::size_t> persisting_l2_bytes = 0;

  /// Null if the device has no such limit.
  std::atomic<std::size_t>* find(CUlimit limit);
};

/// A CUDA context: its streams' ordering, its limits and checks, and its sticky fault.
class Context : public std::enable_shared_from_this<Context> {
 public:
  explicit Context(CUdevice its_device) : device(its_device) {}

  const CUdevice device;
  CUcontext handle = nullptr;  ///< Set as it is created.
  const Profile& profile = profile_of(device);
  Limits limits;
  std::atomic<unsigned> flags = 0;  ///< As `cuCtxCreate` takes them.
  std::atomic<CUfunc_cache> cache_preference = CU_FUNC_CACHE_PREFER_NONE;
  std::atomic<unsigned> checks = 0;  ///< `driver::Check` bits.
  std::atomic<bool> is_counting = false;
  const std::shared_ptr<Tally> tally = std::make_shared<Tally>();
  std::atomic<std::size_t> heap_used = 0;
  std::atomic<std::size_t> pending_children = 0;

  /// Whether running kernels are to end, and queued work is to be skipped.
  bool is_stopped() const { return is_stopped_.load(std::memory_order_relaxed); }
  /// The first fault, or null.
  const Fault* fault() const { return has_fault_ ? &fault_ : nullptr; }
  CUresult status() const { return has_fault_ ? fault_.status : CUDA_SUCCESS; }
  void poison(Fault fault);
  /// `observer` is told of each context's first fault, before any call can return it. It runs on
  /// any thread with the context locked, so it must not call the driver.
  static void observe_faults(void (*observer)(const Fault&));

  /// Lets kernels reach `peer`'s memory, but for its pools'. Returns false if they already could.
  bool add_peer(const std::shared_ptr<Context>& peer);
  /// Returns false if it was no peer.
  bool remove_peer(const Context* peer);
  bool has_peer(const Context* peer);

  /// The address of `text` in device memory that lasts as long as the context.
  Address intern(const std::string& text);

  /// The calling thread's default stream.
  std::shared_ptr<Stream> thread_stream();
  std::uint64_t id_of(const Stream* stream) const { return (stream ? *stream : null_stream_).id; }
  LaunchAttributes attributes_of(const Stream* stream);
  void set_attributes(const Stream* stream, LaunchAttributes attributes);
  /// Appends `work` to `stream`. Here and below, a null pointer means the null stream. As on a GPU,
  /// the call blocks if the stream's queue is very long.
  void enqueue(const std::shared_ptr<Stream>& stream, const TaskSpan& work);
  void enqueue(const std::shared_ptr<Stream>& stream, const TaskPointer& task) {
    enqueue(stream, {task, task});
  }
  /// A marker that finishes once all that `stream` holds now has.
  TaskPointer end_of(const Stream* stream);
  /// Submits `task`, which follows all that has been queued and holds nothing up.
  void after_all(const TaskPointer& task);
  /// Waits for all that has been queued.
  void synchronize();
  /// Stops the kernels, waits for them and frees the context's memory.
  void shut_down();

 private:
  /// The streams that may have pending work, even destroyed ones. Idle streams cost nothing.
  class BusyStreams {
   public:
    void add(const std::shared_ptr<Stream>& stream);
    /// Makes `task` follow all that these streams have held.
    void precede(Task& task);
    void clear();

   private:
    void remove_idle();

    std::vector<std::shared_ptr<Stream>> streams_;
    Precedence of_idle_;
    std::size_t sweep_at_ = 0;
  };

  std::mutex mutex_;
  Stream null_stream_;
  BusyStreams blocking_;
  BusyStreams non_blocking_;
  std::map<std::uint64_t, std::weak_ptr<Stream>> thread_streams_;  // Recreated after going idle.
  std::map<std::uint64_t, LaunchAttributes> attributes_;           // By the stream's id.
  std::map<std::string, Address> texts_;
  std::map<const Context*, std::weak_ptr<Context>> peers_;
  Fault fault_;
  std::atomic<bool> has_fault_ = false;
  std::atomic<bool> is_stopped_ = false;
};

}  // namespace cukiln::cpu
