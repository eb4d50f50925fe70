#pragma once

// Memory that processes share. It is a file without a name, so a crash leaves nothing behind.

#include <cstddef>
#include <cstdint>

#include "support/files.hpp"

namespace cukiln::cpu {

/// Where another process of this user finds the file, for as long as it is open here.
struct SharedName {
  int process = 0;
  int descriptor = 0;
  std::uint64_t inode = 0;

  static SharedName of(const FileDescriptor& file);

  bool is_open() const;
  /// False if the process has closed the file, or has ended.
  FileDescriptor open() const;
};

/// Whether `make_shared_file` made it, in any process.
bool is_shared_file(const FileDescriptor& file);
/// A file of `size` zeros. Throws `std::bad_alloc`.
FileDescriptor make_shared_file(std::size_t size);

}  // namespace cukiln::cpu
