#include "cpu/api/memory/shareable.hpp"

#include <fcntl.h>
#include <unistd.h>

namespace cukiln::cpu {

bool is_shareable(unsigned handle_types) {
  require(handle_types <= CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, CUDA_ERROR_NOT_SUPPORTED);
  return handle_types != CU_MEM_HANDLE_TYPE_NONE;
}

FileDescriptor make_shareable_file(std::size_t size, std::span<const std::byte> properties) {
  FileDescriptor file = make_shared_file(size + properties.size());
  require(pwrite(file.number(), properties.data(), properties.size(), static_cast<off_t>(size)) ==
              std::ssize(properties),
          CUDA_ERROR_OUT_OF_MEMORY);
  return file;
}

void export_file(void* handle, const FileDescriptor& file, CUmemAllocationHandleType type,
                 unsigned long long flags) {
  require(handle != nullptr && file && type == CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR &&
          flags == 0);
  const int descriptor = fcntl(file.number(), F_DUPFD_CLOEXEC, 0);
  require(descriptor >= 0, CUDA_ERROR_OPERATING_SYSTEM);
  *static_cast<int*>(handle) = descriptor;
}

ImportedFile import_file(void* handle, CUmemAllocationHandleType type,
                         std::span<std::byte> properties) {
  require(type == CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR);
  const auto descriptor = static_cast<int>(reinterpret_cast<std::intptr_t>(handle));
  FileDescriptor file(fcntl(descriptor, F_DUPFD_CLOEXEC, 0));
  const std::size_t whole = file_status(file).value_or(FileStatus{}).size;
  require(is_shared_file(file) && whole >= properties.size());
  const std::size_t size = whole - properties.size();
  require(pread(file.number(), properties.data(), properties.size(), static_cast<off_t>(size)) ==
          std::ssize(properties));
  return {std::move(file), size};
}

}  // namespace cukiln::cpu
