#include <cukiln/build.hpp>
#include <cukiln/cache.hpp>
#include <cukiln/device.hpp>
#include <cukiln/error.hpp>
#include <cukiln/installation.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "commands.hpp"
#include "console.hpp"

namespace cukiln::cli {
namespace {

void print_field(std::string_view name, std::string_view value) {
  print_line(fmt::format("  {:<16}{}", name, value.empty() ? "not found" : value));
}

void print_heading(std::string_view text) { print_line(painted(text, Colour::bold)); }

std::string show_extent(const Dim3& extent) {
  return fmt::format("{} x {} x {}", std::size_t{extent.x}, std::size_t{extent.y},
                     std::size_t{extent.z});
}

// Each of the doctor's trials writes 42.
constexpr const char* trial_ptx = R"(.version 7.0
.target sm_50
.address_size 64
.visible .entry trial(.param .u64 out) {
  .reg .u64 %out;
  ld.param.u64 %out, [out];
  st.u32 [%out], 42;
  ret;
})";
constexpr const char* trial_source = "__global__ void trial(int* out) { *out = 42; }";
constexpr const char* trial_caller =
    "__device__ int answer(); __global__ void trial(int* out) { *out = answer(); }";
constexpr const char* trial_callee = "__device__ int answer() { return 42; }";
constexpr const char* trial_headers = R"(#include <cstdint>
#include <cuda_fp16.h>
__global__ void trial(std::int32_t* out) { *out = __half2float(__float2half(42)); })";
constexpr const char* trial_child = R"(__global__ void child(int* out) { *out = 42; }
__global__ void trial(int* out) { child<<<1, 1>>>(out); })";
constexpr const char* trial_program = R"(#include <iostream>
__global__ void trial(int* out) { *out = 42; }
int main() { std::cout << "unused"; })";

/// Runs one trial and prints the verdict. A trial whose tool is missing is skipped, and passes.
bool run_trial(const std::string& device_id, std::string_view what, bool is_possible,
               const std::vector<Input>& inputs, bool lto = false) {
  const auto report = [&](const char* verdict, Colour colour) {
    print_line(fmt::format("  {} {}", painted(fmt::format("{:<15}", verdict), colour), what));
  };
  if (!is_possible) {
    report("not installed", Colour::yellow);
    return true;
  }
  try {
    const Device device = Device::named(device_id);
    const Buffer<int> out = device.zeros<int>(1);
    device.kernel(inputs, "trial", {.lto = lto, .cache = false, .precompile_headers = false})
        .launch({}, out);
    if (out.download()[0] != 42) throw DeviceError("the kernel gave a wrong result");
    report("works", Colour::green);
    return true;
  } catch (const Error& error) {
    report("FAILS", Colour::red);
    print_line(error.what());
    return false;
  }
}

bool run_trials(const DeviceInfo& device, const ToolkitInfo& toolkit) {
  print_heading(fmt::format("On {} ({})", device.id, device.name));
  const std::string& id = device.id;
  const bool compiles = !toolkit.nvrtc.empty();
  bool works = run_trial(id, "PTX", true, {Input::ptx(trial_ptx)});
  works &= run_trial(id, "CUDA C++", compiles, {Input::cuda(trial_source)});
  works &= run_trial(id, "linking", compiles,
                     {Input::cuda(trial_caller, "a.cu"), Input::cuda(trial_callee, "b.cu")}, true);
  works &= run_trial(id, "standard and toolkit headers",
                     compiles && !toolkit.include_folders.empty(), {Input::cuda(trial_headers)});
  works &= run_trial(id, "child launches",
                     compiles && (device.is_cpu || !toolkit.device_runtime.empty()),
                     {Input::cuda(trial_child)});
  works &= run_trial(id, "sources with host code", compiles && !toolkit.nvcc.empty(),
                     {Input::cuda(trial_program)});
  return works;
}

void print_toolkit(const ToolkitInfo& toolkit) {
  print_heading(toolkit.version.empty() ? "Toolkit: none" : "Toolkit: CUDA " + toolkit.version);
  if (!toolkit.version.empty()) {
    print_field("NVRTC", toolkit.nvrtc);
    print_field("nvJitLink", toolkit.nvjitlink);
    print_field("cudadevrt", toolkit.device_runtime);
    print_field("nvcc", toolkit.nvcc);
    print_field("headers", fmt::format("{}", fmt::join(toolkit.include_folders, ", ")));
  }
  for (const std::string& problem : toolkit.problems) {
    print_field("problem", painted(problem, Colour::yellow));
  }
}

}  // namespace

void show_devices() {
  for (const DeviceInfo& device : Device::list()) {
    print_heading(fmt::format("{}  {}", device.id, device.name));
    print_field("capability", fmt::format("{}.{}", device.capability / 10, device.capability % 10));
    if (!device.is_cpu) {
      print_field("PCI bus id", device.pci_bus_id);
      print_field("UUID", device.uuid);
    }
    print_field("memory", show_bytes(device.memory_bytes));
    print_field("multiprocessors", std::to_string(device.multiprocessors));
    print_field("largest grid", show_extent(device.max_grid));
    print_field("largest block",
                fmt::format("{}; {} threads, {} registers, {} shared",
                            show_extent(device.max_block), device.max_threads_per_block,
                            device.max_registers_per_block, show_bytes(device.max_shared_bytes)));
  }
}

void show_cache() {
  const CacheInfo cache = cache_info();
  print_heading("Cache");
  print_field("folder", cache.folder);
  print_field("entries", std::to_string(cache.entries));
  print_field("size",
              fmt::format("{} of {}", show_bytes(cache.bytes), show_bytes(cache.max_bytes)));
  if (cache.is_writable) return;
  print_field("problem", painted("nothing can be stored: set CUKILN_CACHE_DIR to a folder that you "
                                 "own and only you can write to",
                                 Colour::yellow));
}

bool run_doctor() {
  const DriverInfo driver = driver_info();
  print_heading(driver.version.empty() ? "Driver: none" : "Driver: for CUDA " + driver.version);
  if (!driver.library.empty()) print_field("library", driver.library);
  if (!driver.problem.empty()) {
    print_field("no GPU", painted(driver.problem, driver.is_broken ? Colour::red : Colour::yellow));
  }
  const ToolkitInfo toolkit = toolkit_info();
  print_toolkit(toolkit);
  show_cache();

  bool works = !driver.is_broken;
  for (const DeviceInfo& device : works ? Device::list() : std::vector{Device::cpu().info()}) {
    works &= run_trials(device, toolkit);
  }
  return works;
}

}  // namespace cukiln::cli
