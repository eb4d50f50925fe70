#pragma once

#include <cukiln/build.hpp>
#include <cukiln/device.hpp>

#include <cstring>

#include "support/devices.hpp"
#include "support/errors.hpp"
#include "support/scratch.hpp"

namespace cukiln::test {

/// What one thread of `kernel` writes to its only parameter.
inline int answer_of(const Device& device, const Kernel& kernel) {
  const Buffer<int> out = device.zeros<int>(1);
  kernel.launch({}, out);
  return out.download()[0];
}

/// NVIDIA's wheels have libcu++ from CUDA 12.3 on, and NVRTC can compile CUB from 12.6 on.
#define CUKILN_NEEDS_CUDA(oldest)                                       \
  if (strverscmp(::cukiln::toolkit_info().version.c_str(), oldest) < 0) \
  GTEST_SKIP() << "needs CUDA " oldest " or later"

/// A kernel `k` that writes `expression`, after `before`.
inline std::string source_for(const std::string& expression, const std::string& before = "") {
  return before + "\n__global__ void k(int* out) { *out = " + expression + "; }\n";
}

/// Hand-written PTX of a kernel `k` that writes 42, with `comment` on its first line.
inline std::string answer_ptx(const std::string& comment = "") {
  return "// " + comment + R"(
.version 7.0
.target sm_75
.address_size 64
.visible .entry k(.param .u64 out) {
  .reg .u64 %out;
  ld.param.u64 %out, [out];
  st.u32 [%out], 42;
  ret;
}
)";
}

/// Builds and runs the kernel `k` on both devices.
class Answers : public OnBothDevices {
 protected:
  static int answer(const std::vector<Input>& inputs, const BuildOptions& options = {}) {
    return answer_of(device(), device().kernel(inputs, "k", options));
  }
  static int value_of(const std::string& expression, const std::string& before = "",
                      const BuildOptions& options = {}) {
    return answer({Input::cuda(source_for(expression, before))}, options);
  }

  Scratch scratch;
};

#define CUKILN_TEST_ANSWERS(Suite)                 \
  class Suite : public ::cukiln::test::Answers {}; \
  CUKILN_INSTANTIATE_ON_BOTH_DEVICES(Suite)

}  // namespace cukiln::test
