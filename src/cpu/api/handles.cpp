#include "cpu/api/handles.hpp"

#include <mutex>
#include <set>
#include <unordered_map>
#include <vector>

#include "cpu/process.hpp"
#include "support/immortal.hpp"

namespace cukiln::cpu {
namespace handles {
namespace {

struct Record {
  std::shared_ptr<void> object;
  const void* kind = nullptr;
  const void* owner = nullptr;
};

struct Registry {
  std::mutex mutex;
  std::unordered_map<const void*, Record> records;
  std::set<std::pair<std::uintptr_t, const void*>> by_owner;
  std::uintptr_t last = 0x1000;  // Above the predefined handles, such as CU_STREAM_LEGACY.
};

Registry& registry() {
  static const Immortal<Registry> all;
  return *all;
}

std::pair<std::uintptr_t, const void*> ownership(const void* owner, const void* handle) {
  return {reinterpret_cast<std::uintptr_t>(owner), handle};
}

}  // namespace

void* add(std::shared_ptr<void> object, const void* kind, const void* owner, void* handle) {
  const std::lock_guard lock(registry().mutex);
  if (!handle) handle = reinterpret_cast<void*>(registry().last += 16);
  registry().records.emplace(handle, Record{std::move(object), kind, owner});
  registry().by_owner.insert(ownership(owner, handle));
  return handle;
}

std::shared_ptr<void> find(const void* handle, const void* kind) {
  const std::lock_guard lock(registry().mutex);
  const auto found = registry().records.find(handle);
  if (found == registry().records.end() || found->second.kind != kind) return nullptr;
  return found->second.object;
}

std::shared_ptr<void> remove(const void* handle, const void* kind) {
  const std::lock_guard lock(registry().mutex);
  const auto found = registry().records.find(handle);
  if (found == registry().records.end() || found->second.kind != kind) return nullptr;
  registry().by_owner.erase(ownership(found->second.owner, handle));
  return std::move(registry().records.extract(found).mapped().object);
}

void remove_all_of(const void* owner) {
  std::vector<std::shared_ptr<void>> objects;  // Destroyed after unlocking: they may own handles.
  const std::lock_guard lock(registry().mutex);
  auto& by_owner = registry().by_owner;
  const auto first = ownership(owner, nullptr);
  for (auto entry = by_owner.lower_bound(first);
       entry != by_owner.end() && entry->first == first.first; entry = by_owner.erase(entry)) {
    objects.push_back(std::move(registry().records.extract(entry->second).mapped().object));
  }
}

std::vector<std::shared_ptr<void>> all(const void* kind) {
  std::vector<std::shared_ptr<void>> objects;
  const std::lock_guard lock(registry().mutex);
  for (const auto& [handle, record] : registry().records) {
    if (record.kind == kind) objects.push_back(record.object);
  }
  return objects;
}

}  // namespace handles

BoundStream BoundStream::of(CUstream handle) {
  if (handle == nullptr && is_null_stream_per_thread) handle = CU_STREAM_PER_THREAD;
  if (handle == nullptr || handle == CU_STREAM_LEGACY) return {healthy_context(), nullptr};
  if (handle == CU_STREAM_PER_THREAD) {
    const std::shared_ptr<Context> context = healthy_context();
    return {context, context->thread_stream()};
  }
  std::shared_ptr<Stream> stream = object_of<Stream>(handle);
  require_success(stream->context->status());
  return {stream->context, stream};
}

}  // namespace cukiln::cpu
