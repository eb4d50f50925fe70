#pragma once

// The files behind shareable handles: some memory, if any, and then the properties it was made
// with.

#include <span>

#include "cpu/api/entries.hpp"
#include "cpu/memory/shared_file.hpp"

namespace cukiln::cpu {

/// Whether a pool or some memory with these handle types can be exported. Refuses other types than
/// file descriptors.
bool is_shareable(unsigned handle_types);

FileDescriptor make_shareable_file(std::size_t size, std::span<const std::byte> properties);

/// Gives the caller a descriptor of its own. Refuses if there is no `file`.
void export_file(void* handle, const FileDescriptor& file, CUmemAllocationHandleType type,
                 unsigned long long flags);

struct ImportedFile {
  FileDescriptor file;
  std::size_t size = 0;  ///< Of the memory.
};

/// `handle` is a descriptor, which stays the caller's. Fills `properties`.
ImportedFile import_file(void* handle, CUmemAllocationHandleType type,
                         std::span<std::byte> properties);

}  // namespace cukiln::cpu
