#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>

#include "cpu/hardware.hpp"
#include "support/files.hpp"

namespace cukiln::cpu {

/// What each device may do with some memory.
class Rights {
 public:
  CUmemAccess_flags of(CUdevice device) const {
    return static_cast<CUmemAccess_flags>(bits_ >> 2 * device & CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
  }
  void set(CUdevice device, CUmemAccess_flags flags) {
    bits_ ^= std::uint64_t{of(device) ^ flags} << 2 * device;
  }
  bool admits_any() const { return bits_ != 0; }
  bool operator==(const Rights&) const = default;

 private:
  static_assert(image::cpu_ordinals <= 32);
  std::uint64_t bits_ = 0;
};

/// A memory pool. The host's allocator does its work, so it only keeps settings and accounts.
class Pool {
 public:
  struct Usage {
    std::uint64_t used = 0, used_high = 0, reserved = 0, reserved_high = 0;
  };

  explicit Pool(const CUmemPoolProps& its_properties);

  const CUmemPoolProps properties;
  CUmemoryPool handle = nullptr;
  FileDescriptor file;  ///< What other processes know it by, if it can be exported.
  bool is_default = false;
  bool is_imported = false;
  std::array<std::atomic<int>, 3> reuse_policies{1, 1, 1};
  std::atomic<std::uint64_t> release_threshold = 0;

  bool is_on_device() const { return properties.location.type == CU_MEM_LOCATION_TYPE_DEVICE; }
  CUmemAccess_flags access_of(CUdevice device) const { return rights_.load().of(device); }
  bool admits(CUdevice device) const { return access_of(device) != CU_MEM_ACCESS_FLAGS_PROT_NONE; }
  void set_access(CUdevice device, CUmemAccess_flags flags);

  Usage usage() const;
  void trim(std::size_t kept_bytes);
  void reset_used_high();
  void reset_reserved_high();

 private:
  friend class Charge;

  void take(std::size_t bytes);
  void give_back(std::size_t bytes);

  mutable std::mutex mutex_;
  std::atomic<Rights> rights_;
  Usage usage_;
};

/// Counts bytes as in use, in all and in their pool, for as long as it lives.
class Charge {
 public:
  /// Throws `std::bad_alloc` if the device or the pool has too few.
  explicit Charge(std::size_t bytes, std::shared_ptr<Pool> pool = {});
  ~Charge();
  Charge(const Charge&) = delete;
  Charge& operator=(const Charge&) = delete;

  static std::size_t total() { return total_; }

 private:
  static inline std::atomic<std::size_t> total_ = 0;
  std::size_t bytes_;
  std::shared_ptr<Pool> pool_;
};

}  // namespace cukiln::cpu
