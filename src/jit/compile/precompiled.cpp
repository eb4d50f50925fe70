#include "jit/compile/precompiled.hpp"

#include <cukiln/error.hpp>

#include <mutex>

#include "jit/toolkit/libraries.hpp"
#include "support/immortal.hpp"
#include "support/lru_cache.hpp"

namespace cukiln::jit {
namespace {

// A precompiled header for CUB takes 180 MB in the temporary folder.
constexpr std::size_t max_precompiled = 4;
constexpr std::size_t precompiled_heap_size = std::size_t{1} << 30;

struct PrecompiledStore {
  PrecompiledStore() {
    // The heap costs only address space until used; a later resize would invalidate every header.
    std::size_t size = 0;
    nvrtc().pch_heap_size(&size);
    if (size < precompiled_heap_size) nvrtc().set_pch_heap_size(precompiled_heap_size);
  }

  std::mutex mutex;
  LruCache<std::shared_ptr<const FileDescriptor>> files{max_precompiled};  // Null while being made.
};

PrecompiledStore& precompiled_store() {
  static const Immortal<PrecompiledStore> store;
  return *store;
}

}  // namespace

PrecompiledHeader::PrecompiledHeader(const Hash& key) : key_(key) {
  PrecompiledStore& store = precompiled_store();
  const std::lock_guard lock(store.mutex);
  if (const auto* found = store.files.find(key)) {
    file_ = *found;
    return;
  }
  try {
    folder_.emplace();
  } catch (const InputError&) {
    return;  // No temporary folder: compile without a precompiled header.
  }
  store.files.add(key, nullptr);
}

PrecompiledHeader::~PrecompiledHeader() {
  if (!folder_) return;
  PrecompiledStore& store = precompiled_store();
  const std::lock_guard lock(store.mutex);
  if (const auto* found = store.files.find(key_); found && !*found) store.files.erase(key_);
}

std::vector<std::string> PrecompiledHeader::flags() const {
  if (!file_ && !folder_) return {};
  return {file_ ? "--use-pch=" + path_to_open_file(*file_)
                : "--create-pch=" + *folder_ / "all.pch"};
}

void PrecompiledHeader::keep() {
  if (!folder_) return;
  auto file = std::make_shared<const FileDescriptor>(open_for_reading(*folder_ / "all.pch"));
  PrecompiledStore& store = precompiled_store();
  const std::lock_guard lock(store.mutex);
  if (auto* found = store.files.find(key_); found && *file) *found = std::move(file);
}

}  // namespace cukiln::jit
