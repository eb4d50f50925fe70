#pragma once

#include <cukiln/options.hpp>

#include <string>
#include <vector>

namespace cukiln::jit {

/// One NVRTC compilation. The standard-header stand-ins and toolkit headers are added implicitly.
struct NvrtcJob {
  std::string name;
  std::string precompilable;  ///< The start of the source; if not empty, it is precompiled.
  std::string source;         ///< The rest.
  const std::vector<Header>& headers;
  std::vector<std::string> flags;
  std::vector<std::string> name_expressions;
};

struct NvrtcResult {
  bool succeeded = false;
  bool read_precompiled = false;
  std::string log;
  std::string ptx;
  std::string cubin;
  std::string lto_ir;
  std::vector<std::string> lowered_names;
};

NvrtcResult run_nvrtc(const NvrtcJob& job);

}  // namespace cukiln::jit
