#pragma once

#include <cukiln/signature.hpp>

#include <string>
#include <vector>

#include "jit/preprocess/scanner.hpp"

// PTX cannot tell `float*` from `double*`, an `extern "C"` name tells nothing, and a mangled name
// has no sizes. A probe is a template instance whose mangled name carries a kernel's C++ type and
// the layout of each parameter, so that the compile that makes the kernel also describes it.
namespace cukiln::jit {

struct Probe {
  std::string name;     ///< The kernel, qualified.
  std::string address;  ///< An expression for its address.

  /// The template arguments of `cukiln_probe`, in their brackets.
  std::string arguments(std::size_t index) const;
};

struct Probes {
  std::vector<Probe> list;
  std::string stand_ins;  ///< Declarations that keep a probe valid if `#if` removed its kernel.

  /// The code to append to the source. The caller must declare `cukiln_probe` itself.
  std::string support_code() const;
};

/// A C++ expression for the address of `name`, such as `saxpy<float>` or `f<int>(int*)`.
std::string address_expression(const std::string& name);

/// Probes for the kernels that can be named without ambiguity.
Probes plan_probes(const std::vector<KernelDefinition>& kernels);

/// The index in the mangled name of a probe.
std::size_t probe_index(const std::string& lowered);

/// Adds the parameter types and layouts in the probe's mangled name to the kernel's signature.
void apply_probe(const std::string& lowered, Signature& kernel);

}  // namespace cukiln::jit
