#pragma once

#include <cukiln/input.hpp>

#include <string>
#include <string_view>
#include <vector>

#include "image/architecture.hpp"
#include "jit/settings.hpp"

namespace cukiln::jit {

/// One input to nvJitLink or the driver's linker.
struct LinkInput {
  InputKind kind;
  std::string name;
  std::string_view bytes;  ///< PTX is followed by a NUL.
  Assembly assembly;
};

struct LinkRequest {
  enum class Output { cubin, relocatable_cubin, ptx };

  std::vector<LinkInput> inputs;
  image::Architecture architecture;
  Assembly assembly;
  Output output = Output::cubin;

  /// The inputs' names, for a message about them all.
  std::string names() const;
};

struct Linked {
  std::string bytes;
  std::string tool;  ///< `nvJitLink 13.0`
  std::string log;
};

/// This nvJitLink cannot do what was asked, but the driver's linker can.
struct NeedsDriverLinker : BuildError {
  using BuildError::BuildError;
};

/// Whether nvJitLink is there and knows `architecture`.
bool nvjitlink_knows(image::Architecture architecture);

/// Both throw BuildError.
Linked link_with_nvjitlink(const LinkRequest& request);
Linked link_with_driver(const LinkRequest& request);

/// Whether this machine has a GPU of that capability. It starts the driver.
bool has_gpu(int capability);

/// Whether nvJitLink can give relocatable machine code, as it can from CUDA 13 on.
bool nvjitlink_assembles();

}  // namespace cukiln::jit
