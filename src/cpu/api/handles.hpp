#pragma once

// Handles are integers that are never reused, so a stale handle is rejected, not dereferenced. Only
// a primary context keeps its handle through a reset, as on a GPU.

#include <memory>
#include <vector>

#include "cpu/api/entries.hpp"
#include "cpu/schedule/context.hpp"

namespace cukiln::cpu {

/// The registry of objects by handle. An object is removed with its owning context or graph.
namespace handles {

/// A type tag: its address identifies `T`.
template <class T>
inline char kind = 0;

/// `handle` is null for a new one, or one whose object has been removed.
void* add(std::shared_ptr<void> object, const void* kind, const void* owner,
          void* handle = nullptr);
std::shared_ptr<void> find(const void* handle, const void* kind);
std::shared_ptr<void> remove(const void* handle, const void* kind);
void remove_all_of(const void* owner);
std::vector<std::shared_ptr<void>> all(const void* kind);

}  // namespace handles

template <class Handle, class T>
void give_handle(Handle* handle, std::shared_ptr<T> object, const void* owner) {
  require(handle != nullptr);
  *handle = static_cast<Handle>(handles::add(std::move(object), &handles::kind<T>, owner));
}

/// Null if `handle` is not that of a live `T`.
template <class T>
std::shared_ptr<T> find_object(const void* handle) {
  return std::static_pointer_cast<T>(handles::find(handle, &handles::kind<T>));
}

template <class T>
std::shared_ptr<T> object_of(const void* handle, CUresult otherwise = CUDA_ERROR_INVALID_HANDLE) {
  std::shared_ptr<T> object = find_object<T>(handle);
  require(object != nullptr, otherwise);
  return object;
}

/// Invalidates the handle and returns its object.
template <class T>
std::shared_ptr<T> take_object(const void* handle, CUresult otherwise = CUDA_ERROR_INVALID_HANDLE) {
  auto object = std::static_pointer_cast<T>(handles::remove(handle, &handles::kind<T>));
  require(object != nullptr, otherwise);
  return object;
}

/// A context that is current in no thread. Only a primary one has a `handle` already.
std::shared_ptr<Context> create_context(CUdevice device, CUcontext handle = nullptr);
/// Stops its work, and destroys all that it owns.
void end_context(CUcontext handle);

/// The calling thread's context, whether or not it has faulted.
std::shared_ptr<Context> current_context();
/// Like `current_context`, but throws the fault's status if the context has faulted.
std::shared_ptr<Context> healthy_context();

/// A stream's handle bound to its context, which for the null stream is the current one.
struct BoundStream {
  std::shared_ptr<Context> context;
  std::shared_ptr<Stream> stream;

  /// Throws `Refusal` if the context has faulted.
  static BoundStream of(CUstream handle);

  void add(const TaskPointer& task) const { context->enqueue(stream, task); }
  bool is_idle() const { return context->end_of(stream.get())->is_finished(); }
};

}  // namespace cukiln::cpu
