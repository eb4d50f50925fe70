#include "cpu/memory/storage.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <new>

#include "cpu/hardware.hpp"

namespace cukiln::cpu {
namespace {

constexpr int lazy_zeros = MAP_ANONYMOUS | MAP_NORESERVE;

}  // namespace

Storage::Storage(std::size_t size, std::size_t alignment)
    : memory_(std::calloc(round_up(size, 4) + alignment, 1)) {
  if (!memory_) throw std::bad_alloc();
  const auto address = reinterpret_cast<std::uintptr_t>(memory_.get());
  data_ = static_cast<std::byte*>(memory_.get()) + (round_up(address, alignment) - address);
}

Storage Storage::pages(std::size_t size) { return mapping(size, MAP_PRIVATE | lazy_zeros, -1); }

Storage Storage::aliasable(std::size_t size) { return mapping(size, MAP_SHARED | lazy_zeros, -1); }

Storage Storage::shared(const FileDescriptor& file, std::size_t size) {
  return mapping(size, MAP_SHARED, file.number());
}

Storage Storage::borrowed(void* bytes) {
  Storage storage;
  storage.data_ = static_cast<std::byte*>(bytes);
  return storage;
}

void Storage::move_into(const FileDescriptor& file) const {
  const std::size_t size = memory_.get_deleter().mapped_bytes;
  std::memcpy(shared(file, size).data(), data_, size);
  if (mmap(data_, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file.number(), 0) != data_)
    throw std::bad_alloc();
}

void Storage::show_at(std::byte* place, std::size_t size) const {
  // With an old size of zero, the old mapping stays.
  if (mremap(data_, 0, size, MREMAP_MAYMOVE | MREMAP_FIXED, place) != place) throw std::bad_alloc();
}

void Storage::hide(std::byte* place, std::size_t size) {
  if (mmap(place, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED | lazy_zeros, -1, 0) !=
      place)
    throw std::bad_alloc();
}

Storage Storage::mapping(std::size_t size, int flags, int file) {
  void* const memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, flags, file, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  Storage storage = borrowed(memory);
  storage.memory_ = {memory, Free{size}};
  return storage;
}

void Storage::Free::operator()(void* memory) const {
  if (mapped_bytes == 0) return std::free(memory);
  munmap(memory, mapped_bytes);
}

bool is_host_memory(std::uintptr_t address, std::size_t size) {
  const std::size_t lead = address % static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  return msync(reinterpret_cast<void*>(address - lead), lead + size, MS_ASYNC) == 0 ||
         errno != ENOMEM;
}

}  // namespace cukiln::cpu
