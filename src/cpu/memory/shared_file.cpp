#include "cpu/memory/shared_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <new>

#include "support/format.hpp"

namespace cukiln::cpu {
namespace {

/// They keep a mapping valid, and tell these files from all that have names.
constexpr int size_seals = F_SEAL_SHRINK | F_SEAL_GROW;

std::string path_of(const SharedName& name) {
  return formatted("/proc/{}/fd/{}", name.process, name.descriptor);
}

}  // namespace

SharedName SharedName::of(const FileDescriptor& file) {
  return {getpid(), file.number(), file_status(file).value_or(FileStatus{}).identity.second};
}

bool SharedName::is_open() const {
  const std::optional<FileStatus> status = file_status(path_of(*this));
  return status && status->kind == FileStatus::Kind::regular && status->identity.second == inode;
}

FileDescriptor SharedName::open() const {
  if (!is_open()) return FileDescriptor();
  FileDescriptor file(::open(path_of(*this).c_str(), O_RDWR | O_CLOEXEC));
  return is_shared_file(file) ? std::move(file) : FileDescriptor();
}

bool is_shared_file(const FileDescriptor& file) {
  return fcntl(file.number(), F_GET_SEALS) == size_seals;
}

FileDescriptor make_shared_file(std::size_t size) {
  FileDescriptor file(memfd_create("cukiln", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  if (!file || ftruncate(file.number(), static_cast<off_t>(size)) != 0 ||
      fcntl(file.number(), F_ADD_SEALS, size_seals) != 0) {
    throw std::bad_alloc();
  }
  return file;
}

}  // namespace cukiln::cpu
