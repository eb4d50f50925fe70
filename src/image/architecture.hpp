#pragma once

#include <cukiln/target.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cukiln::image {

/// The GPU that a piece of code was made for.
struct Architecture {
  int capability = 0;
  char variant = '\0';

  /// Parses a name such as `sm_90a` or `compute_90a`.
  static std::optional<Architecture> parse(std::string_view name);
  static Architecture of(const Target& target) { return {target.capability(), target.variant()}; }

  std::string machine_name() const;  ///< `sm_90a`
  std::string ptx_name() const;      ///< `compute_90a`

  /// Whether machine code for this architecture runs on a GPU of the capability `gpu`.
  bool cubin_runs_on(int gpu) const;
  /// Whether PTX for this architecture can be assembled for a GPU of the capability `gpu`.
  bool ptx_runs_on(int gpu) const;
  /// Whether the suffixes allow code for this architecture in a build for `target`: a family target
  /// (`f`) cannot use architecture-specific (`a`) code.
  bool suffix_suits(const Target& target) const {
    return variant != 'a' || target.variant() != 'f';
  }
  /// 0 without a suffix, 1 for `f` and 2 for `a`. Each has the features of those before it.
  int specificity() const { return variant == 'a' ? 2 : variant == 'f' ? 1 : 0; }
  /// Adopts the suffix of `code` if it is more specific and `code` runs on this capability.
  void take_suffix_of(Architecture code) {
    if (code.specificity() > specificity() && code.cubin_runs_on(capability))
      variant = code.variant;
  }

  bool operator==(const Architecture&) const = default;
};

/// The suffixed architectures to try, in order, for code that needs more than the plain `target`.
/// `f` comes first, since its code runs on more GPUs. A suffix that the user gave is kept. Family
/// targets need CUDA 12.9, which is 12090 as a `cuda_version`.
std::vector<Architecture> specialisations(const Target& target, int cuda_version);

/// `target` with another architecture, in the same form (machine code, PTX or CPU).
Target retargeted(const Target& target, Architecture architecture);

}  // namespace cukiln::image
