#include "jit/toolkit/libraries.hpp"

#include <cukiln/error.hpp>

#include <algorithm>

#include "jit/background.hpp"
#include "jit/toolkit/toolkit.hpp"
#include "support/format.hpp"
#include "support/immortal.hpp"
#include "support/shared_library.hpp"

namespace cukiln::jit {
namespace {

SharedLibrary load_part(const std::string& path) {
  SharedLibrary library(path);
  if (!library) throw DeviceError(formatted("cannot load {}: {}", path, library.error()));
  wait_for_builds_before_unloading();
  return library;
}

template <class Function>
void require_function(const SharedLibrary& library, Function*& function, const std::string& name) {
  if (!library.find(function, name)) {
    throw DeviceError(formatted("{} lacks {}", library.path(), name));
  }
}

Nvrtc load_nvrtc(const Toolkit& found) {
  if (!found) throw DeviceError(found.explain_missing("NVRTC, which compiles CUDA C++,"));
  if (const std::string problem = header_mismatch(found); !problem.empty()) {
    throw DeviceError(problem);
  }
  // NVRTC opens its builtins library by bare name, which succeeds if it is already loaded.
  load_part(found.builtins);
  const SharedLibrary library = load_part(found.nvrtc);
  Nvrtc api;
#define CUKILN_REQUIRE(name, symbol, ...) require_function(library, api.name, #symbol);
#define CUKILN_FIND(name, symbol, ...) library.find(api.name, #symbol);
  CUKILN_NVRTC_FUNCTIONS(CUKILN_REQUIRE)
  CUKILN_NVRTC_PCH_FUNCTIONS(CUKILN_FIND)
#undef CUKILN_FIND
#undef CUKILN_REQUIRE

  int major = 0, minor = 0, count = 0;
  api.version(&major, &minor);
  if (major * 1000 + minor * 10 != found.number) {
    throw DeviceError(
        formatted("{} is of CUDA {}.{}, but {} is of CUDA {}: install one version of "
                  "all parts",
                  found.nvrtc, major, minor, found.builtins, found.version));
  }
  api.architecture_count(&count);
  api.architectures.resize(count);
  api.list_architectures(api.architectures.data());
  std::ranges::sort(api.architectures);
  return api;
}

NvJitLink load_nvjitlink(const Toolkit& found) {
  NvJitLink api;
  try {
    if (found.nvjitlink.empty()) throw DeviceError(found.explain_missing("nvJitLink (linking)"));
    const SharedLibrary library = load_part(found.nvjitlink);
    // A library exports its functions under the name of each minor version that it can link.
    const std::string suffix = formatted("_{}_{}", found.number / 1000, found.number % 1000 / 10);
    if (!library.find(api.create, "__nvJitLinkCreate" + suffix)) {
      throw DeviceError(
          formatted("{} is older than NVRTC, which is of CUDA {}: install one "
                    "version of all parts",
                    found.nvjitlink, found.version));
    }
#define CUKILN_REQUIRE(name, symbol, ...) \
  require_function(library, api.name, "__" #symbol + suffix);
    CUKILN_NVJITLINK_FUNCTIONS(CUKILN_REQUIRE)
#undef CUKILN_REQUIRE
  } catch (const DeviceError& error) {
    api.problem = error.what();
  }
  return api;
}

}  // namespace

const Nvrtc& nvrtc() {
  static const Immortal<Nvrtc> api(load_nvrtc(toolkit()));
  return *api;
}

const NvJitLink& nvjitlink() {
  static const Immortal<NvJitLink> api(load_nvjitlink(toolkit()));
  return *api;
}

std::vector<const char*> c_strings(const std::vector<std::string>& words) {
  std::vector<const char*> pointers;
  pointers.reserve(words.size());
  for (const std::string& word : words) pointers.push_back(word.c_str());
  return pointers;
}

}  // namespace cukiln::jit
