#pragma once

#include <cukiln/build.hpp>
#include <cukiln/device.hpp>

#include <atomic>
#include <numeric>
#include <thread>

#include "cpu/table.hpp"
#include "driver/system.hpp"
#include "support/devices.hpp"
#include "support/errors.hpp"

namespace cukiln::test {

inline const Input& common_kernels() {
  static const Input input = Input::cuda(R"(
    __global__ void add(int* values, int amount, int count) {
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < count) values[i] += amount;
    }
    __global__ void copy(int* to, const int* from) { to[threadIdx.x] = from[threadIdx.x]; }
    __global__ void hold(volatile int* flag) { while (*flag == 0) {} }
    __global__ void poke(int* address) { *address = 1; })",
                                         "common.cu");
  return input;
}

inline std::vector<int> counting(std::size_t count, int first = 0) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

/// Holds a stream back with a kernel that waits for the host. Load kernels before making one: a
/// GPU may not load code while it runs.
class Gate {
 public:
  Gate(const Device& device, const Stream& stream) : flag_(device.allocate_host<int>(1)) {
    device.kernel(common_kernels(), "hold").launch({.stream = stream}, flag_);
  }
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate() { open(); }

  void open() const { std::atomic_ref(flag_[0]).store(1); }

 private:
  HostBuffer<int> flag_;
};

/// Opens the gate a moment later, so that a call that does not wait gets there first.
inline std::jthread open_soon(const Gate& gate) {
  return std::jthread([&gate] {
    std::this_thread::sleep_for(std::chrono::milliseconds(30));
    gate.open();
  });
}

class WithKernels : public OnBothDevices {
 protected:
  static Kernel kernel(const char* name) { return device().kernel(common_kernels(), name); }
  static Kernel compiled(const char* source, const char* name = "") {
    return device().kernel(Input::cuda(source), name);
  }
  /// The driver behind `device()`, for looking past cukiln and for injecting faults.
  static const driver::Table& table() {
    device();
    return is_gpu() ? driver::system().table : cpu::table();
  }
};

#define CUKILN_TEST_WITH_KERNELS(Suite)                \
  class Suite : public ::cukiln::test::WithKernels {}; \
  CUKILN_INSTANTIATE_ON_BOTH_DEVICES(Suite)

}  // namespace cukiln::test
