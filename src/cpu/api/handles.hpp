#pragma once

// Handles are numbers that are never used twice, so a stale one is refused and never followed.

#include <memory>

#include "cpu/api/entries.hpp"
#include "cpu/schedule/context.hpp"

namespace cukiln::cpu {

/// Objects by their handles. An object goes with the context or graph that owns it, if it has one.
namespace handles {

/// Tells the kinds of object apart, by its address.
template <class T>
inline char kind = 0;

void* add(std::shared_ptr<void> object, const void* kind, const void* owner);
std::shared_ptr<void> find(const void* handle, const void* kind);
std::shared_ptr<void> remove(const void* handle, const void* kind);
void remove_all_of(const void* owner);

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

/// Ends the handle, and gives its object.
template <class T>
std::shared_ptr<T> take_object(const void* handle, CUresult otherwise = CUDA_ERROR_INVALID_HANDLE) {
  auto object = std::static_pointer_cast<T>(handles::remove(handle, &handles::kind<T>));
  require(object != nullptr, otherwise);
  return object;
}

/// The calling thread's context, whether or not it has faulted.
std::shared_ptr<Context> current_context();
/// The same, but a fault is returned by every call.
std::shared_ptr<Context> healthy_context();

/// A stream's handle bound to its context, which for the null stream is the current one.
struct BoundStream {
  std::shared_ptr<Context> context;
  std::shared_ptr<Stream> stream;

  /// Refuses if the context has faulted.
  static BoundStream of(CUstream handle);

  void add(const TaskPointer& task) const { context->enqueue(stream, task); }
  bool is_idle() const { return context->backlog(stream.get()).empty(); }
};

}  // namespace cukiln::cpu
