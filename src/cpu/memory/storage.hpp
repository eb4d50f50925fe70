#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "support/files.hpp"

namespace cukiln::cpu {

/// Host memory, aligned for any vector. New memory is zero, and untouched pages cost nothing.
class Storage {
 public:
  Storage() = default;
  explicit Storage(std::size_t size, std::size_t alignment = 64);

  /// Whole pages, which may be far more than the host has.
  static Storage pages(std::size_t size);
  /// A file's first bytes, shared with all who map it.
  static Storage shared(const FileDescriptor& file, std::size_t size);
  /// Whole pages that `show_at` can show elsewhere.
  static Storage aliasable(std::size_t size);
  /// Memory that stays the caller's.
  static Storage borrowed(void* bytes);

  std::byte* data() const { return data_; }

  /// Moves `pages` into `file`, at the same address. Nothing may write them meanwhile.
  void move_into(const FileDescriptor& file) const;
  /// Makes the first `size` bytes of `shared` or `aliasable` memory appear over some `pages` too.
  void show_at(std::byte* place, std::size_t size) const;
  /// Undoes `show_at`: the pages are zeros again.
  static void hide(std::byte* place, std::size_t size);

 private:
  struct Free {
    std::size_t mapped_bytes;  // Zero if the memory is the allocator's.
    void operator()(void* memory) const;
  };

  static Storage mapping(std::size_t size, int flags, int file);

  std::unique_ptr<void, Free> memory_;
  std::byte* data_ = nullptr;
};

/// Whether the process has pages at all these addresses.
bool is_host_memory(std::uintptr_t address, std::size_t size);

}  // namespace cukiln::cpu
