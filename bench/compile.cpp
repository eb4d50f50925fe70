// Compiles with an empty cache beside plain NVRTC: a small kernel, and two with heavy headers.
// It needs no GPU.

#include <cukiln/cukiln.hpp>

#include <sstream>

#include "jit/toolkit/libraries.hpp"
#include "measure.hpp"
#include "support/files.hpp"
#include "support/process.hpp"

namespace ck = cukiln;

namespace {

constexpr const char* heavy_headers = R"(
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
)";

constexpr const char* first_kernel = R"(
__global__ void k(const float* x, float* y) {
  __shared__ cub::BlockReduce<float, 256>::TempStorage storage;
  const float sum = cub::BlockReduce<float, 256>(storage).Sum(x[threadIdx.x]);
  if (threadIdx.x == 0) y[0] = sum;
})";

constexpr const char* second_kernel = R"(
__global__ void k(const int* x, int* y) {
  __shared__ cub::BlockScan<int, 128>::TempStorage storage;
  cub::BlockScan<int, 128>(storage).InclusiveSum(x[threadIdx.x], y[threadIdx.x]);
})";

using Compiler = void (*)(const std::string& source, const char* name);

void with_nvrtc(const std::string& source, const char* name) {
  static const std::vector<std::string> flags = [] {
    std::vector<std::string> words{"-arch=sm_90"};
    for (const auto& folder : ck::toolkit_info().include_folders) words.push_back("-I" + folder);
    return words;
  }();
  const ck::jit::Nvrtc& nvrtc = ck::jit::nvrtc();
  ck::jit::NvrtcProgram program = nullptr;
  nvrtc.create(&program, source.c_str(), "source.cu", 0, nullptr, nullptr);
  nvrtc.add_name(program, name);
  nvrtc.compile(program, static_cast<int>(flags.size()), ck::jit::c_strings(flags).data());
  if (ck::jit::fetch(program, nvrtc.cubin_size, nvrtc.cubin).empty()) {
    throw ck::Error(ck::jit::fetch_text(program, nvrtc.log_size, nvrtc.log));
  }
  nvrtc.destroy(&program);
}

void with_cukiln(const std::string& source, const char* name) {
  const ck::Image image =
      ck::build(ck::Input::cuda(source), ck::Target("sm_90"), {.instantiate = {name}});
  if (image.log().cached) throw ck::Error("the compile was not cold");
}

/// A source that no cache has seen.
std::string unseen(const std::string& source) {
  static int count = 0;
  return source + "\nstruct Unseen" + std::to_string(++count) + ";\n";
}

/// In a process of its own, since a precompiled header lasts as long as that.
void time_heavy_pair(Compiler compile) {
  compile("__global__ void k() {}", "k");  // Loads NVRTC.
  for (const char* kernel : {first_kernel, second_kernel}) {
    std::printf("%f\n", ck::bench::seconds_of(
                            [&] { compile(unseen(std::string(heavy_headers) + kernel), "k"); }));
  }
}

void compare_heavy_pairs() {
  std::vector<double> seconds[2];
  const auto contender = [&](const char* who, std::vector<double>& second_times) {
    return [who, &second_times] {
      std::istringstream times(ck::run_command({ck::program_path(), who}).output);
      double first = 0;
      if (!(times >> first >> second_times.emplace_back())) throw ck::Error(times.str());
      return first;
    };
  };
  const auto firsts =
      ck::bench::medians({contender("cukiln", seconds[0]), contender("nvrtc", seconds[1])}, 3, 0);
  for (std::vector<double>& times : seconds) std::ranges::sort(times);
  ck::bench::report("first kernel with CUB", firsts[0], "NVRTC", firsts[1], 1.25);
  ck::bench::report("second kernel with CUB", seconds[0][1], "NVRTC", seconds[1][1], 0.2);
}

}  // namespace

int main(int count, char** words) {
  const ck::TemporaryFolder cache;
  ck::configure_cache({.folder = cache.path()});
  setenv("CUDA_CACHE_DISABLE", "1", 1);  // NVRTC has a cache of its own where there is a driver.
  if (count == 2) {
    time_heavy_pair(std::string_view(words[1]) == "nvrtc" ? with_nvrtc : with_cukiln);
    return 0;
  }
  const std::string saxpy = ck::read_file("examples/kernels/saxpy.cu");
  const auto cold = [&](Compiler compile) {
    return [&saxpy, compile] {
      return ck::bench::seconds_of([&] { compile(unseen(saxpy), "saxpy<float>"); });
    };
  };
  const auto times = ck::bench::medians({cold(with_cukiln), cold(with_nvrtc)}, 21);
  ck::bench::report("cold compile of saxpy<float>", times[0], "NVRTC", times[1], 1.1);
  compare_heavy_pairs();
}
