#include "jit/toolkit/toolkit.hpp"

#include <algorithm>
#include <array>

#include "driver/system.hpp"
#include "support/files.hpp"
#include "support/format.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace cukiln::jit {
namespace {

#ifdef __aarch64__
constexpr std::string_view multiarch = "lib/aarch64-linux-gnu",
                           target_folder = "targets/sbsa-linux";
#else
constexpr std::string_view multiarch = "lib/x86_64-linux-gnu",
                           target_folder = "targets/x86_64-linux";
#endif

/// Where one way of installing CUDA puts things, relative to its root.
struct Layout {
  std::string nvrtc, nvjitlink, runtime;
  std::vector<std::string> includes;
  std::string nvcc = "bin/nvcc";
};

std::vector<Layout> layouts() {
  const auto plain = [](const std::string& libraries, const std::string& headers) {
    return Layout{libraries, libraries, libraries, {headers}};
  };
  const std::string targets(target_folder);
  Layout wheels_13 = plain("nvidia/cu13/lib", "nvidia/cu13/include");
  wheels_13.nvcc = "nvidia/cu13/bin/nvcc";
  return {plain(targets + "/lib", targets + "/include"),  // NVIDIA's installer, and conda.
          plain("lib64", "include"),
          plain(std::string(multiarch), "include"),  // Debian.
          plain("lib", "include"),
          wheels_13,
          {"nvidia/cuda_nvrtc/lib",
           "nvidia/nvjitlink/lib",
           "nvidia/cuda_runtime/lib",
           {"nvidia/cuda_runtime/include", "nvidia/cuda_cccl/include", "nvidia/cuda_nvcc/include",
            "nvidia/curand/include"},
           "nvidia/cuda_nvcc/bin/nvcc"}};
}

/// 13000 for text that begins `13.0`.
int version_number(std::string_view text) {
  const std::size_t dot = text.find('.');
  if (dot == std::string_view::npos) return 0;
  return leading_number(text) * 1000 + leading_number(text.substr(dot + 1)) * 10;
}

/// Gathers a toolkit's files, and hashes what identifies each.
class Gatherer {
 public:
  explicit Gatherer(std::string root) : root_(std::move(root)) {}

  /// Returns the file's full path and adds the file to the hash; empty if it does not exist.
  std::string take(std::string_view folder, std::string_view name) {
    std::string path = path_within(path_within(root_, folder), name);
    const auto status = file_status(path);
    if (!status) return {};
    hasher_.add(path, status->size, status->modified);
    return path;
  }

  Hash identity() const { return hasher_.finish(); }

 private:
  std::string root_;
  Hasher hasher_;
};

/// The builtins' file name is the one place that gives NVRTC's whole version without loading it.
/// NVRTC opens the builtins of exactly its own version.
int nvrtc_version(const std::string& folder, int max_major) {
  constexpr std::string_view prefix = "libnvrtc-builtins.so.";
  constexpr int oldest = 12000;
  int newest = 0;
  for (const std::string& name : list_folder(folder, prefix)) {
    const int number = version_number(name.substr(prefix.size()));
    if (number < oldest || number / 1000 > max_major || number <= newest) continue;
    if (is_file(formatted("{}/libnvrtc.so.{}", folder, number / 1000))) newest = number;
  }
  return newest;
}

Toolkit gather(const std::string& root, const Layout& layout, int number) {
  Gatherer gatherer(root);
  Toolkit found;
  found.number = number;
  found.version = driver::version_name(number);
  found.nvrtc = gatherer.take(layout.nvrtc, formatted("libnvrtc.so.{}", number / 1000));
  found.builtins = gatherer.take(layout.nvrtc, "libnvrtc-builtins.so." + found.version);
  found.nvjitlink = gatherer.take(layout.nvjitlink, formatted("libnvJitLink.so.{}", number / 1000));
  found.device_runtime = gatherer.take(layout.runtime, "libcudadevrt.a");
  found.nvcc = gatherer.take({}, layout.nvcc);

  constexpr std::array landmarks{"cuda_runtime_api.h", "cuda/std/version", "crt/mma.h",
                                 "curand_kernel.h"};
  std::vector<std::string> folders = layout.includes;
  folders.push_back(folders[0] + "/cccl");
  for (const std::string& folder : folders) {
    const auto is_there = [&](const char* name) { return !gatherer.take(folder, name).empty(); };
    if (std::ranges::count_if(landmarks, is_there) != 0) {
      found.include_folders.push_back(path_within(root, folder));
    }
  }
  found.identity = gatherer.identity();
  return found;
}

std::string mismatch(std::string_view part, int number, const Toolkit& toolkit) {
  if (number == toolkit.number) return {};
  return formatted("{} of CUDA {}, but NVRTC ({}) is of CUDA {}: install one version of all parts",
                   part, driver::version_name(number), toolkit.nvrtc, toolkit.version);
}

}  // namespace

std::optional<std::string> Toolkit::find_header(std::string_view name) const {
  for (const std::string& folder : include_folders) {
    if (std::string path = path_within(folder, name); is_file(path)) return path;
  }
  return std::nullopt;
}

std::string Toolkit::explain_missing(std::string_view what) const {
  const bool is_12 = number / 1000 == 12;
  const std::string cure = formatted(
      "Install NVIDIA's CUDA toolkit, or its wheels (pip install 'cuda-toolkit[{}]=={}.*'), and "
      "set CUKILN_TOOLKIT to its folder if it is not found.",
      is_12 ? "nvrtc,nvjitlink,cudart,cccl,nvcc" : "nvrtc,nvjitlink,cudart,cccl,crt,nvcc,nvvm",
      number == 0 ? "13" : version);
  if (number != 0) {
    return formatted("{} is missing from the CUDA {} toolkit in {}. {}", what, version,
                     searched.back(), cure);
  }
  return formatted("{} was not found: there is no CUDA 12 or 13 toolkit in any of\n  {}\n{}", what,
                   joined(searched, "\n  "), cure);
}

Toolkit toolkit_at(const std::string& root, int max_major) {
  if (!is_folder(root)) return {};
  for (const Layout& layout : layouts()) {
    const int number = nvrtc_version(path_within(root, layout.nvrtc), max_major);
    if (number != 0) return gather(root, layout, number);
  }
  return {};
}

std::string header_mismatch(const Toolkit& toolkit) {
  const auto path = toolkit.find_header("cuda_runtime_api.h");
  if (!path) return {};
  const std::string text = read_file(*path);
  const int number = leading_number(trimmed(between(text, "#define CUDART_VERSION", "\n")));
  return mismatch(formatted("the headers in {} are", folder_of(*path)), number, toolkit);
}

std::string nvcc_mismatch(const Toolkit& toolkit) {
  const CommandResult result = run_command({toolkit.nvcc, "--version"});
  if (!result.succeeded) return formatted("{} does not run: {}", toolkit.nvcc, result.output);
  return mismatch(toolkit.nvcc + " is", version_number(between(result.output, "release ", ",")),
                  toolkit);
}

}  // namespace cukiln::jit
