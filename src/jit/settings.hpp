#pragma once

#include <cukiln/options.hpp>
#include <cukiln/target.hpp>

#include <optional>
#include <string>
#include <vector>

#include "support/hash.hpp"

namespace cukiln::jit {

/// A `-D`, or with no value a `-U`.
struct Macro {
  std::string name;  ///< With its parameters, if it has some.
  std::optional<std::string> value;

  std::string_view identifier() const { return std::string_view(name).substr(0, name.find('(')); }
  std::string as_flag() const { return value ? "-D" + name + "=" + *value : "-U" + name; }
  std::string as_directive() const;
};

/// Options for assembling PTX into machine code.
struct Assembly {
  std::optional<int> optimization;
  std::optional<int> max_registers;
  bool debug = false;
  bool line_info = false;
  bool verbose = false;
  std::vector<std::string> ptxas_flags;

  /// All options but `debug`, as flags that NVRTC, nvJitLink and nvcc all accept.
  std::vector<std::string> flags() const;
  Hash hash() const;
  bool operator==(const Assembly&) const = default;
};

/// The options for one input, merged and checked, with nvcc's flags translated.
struct Settings {
  std::vector<std::string> instantiate;
  std::vector<Macro> macros;
  std::vector<std::string> include_folders;
  std::vector<std::string> pre_includes;
  std::vector<Header> headers;
  std::string standard;                     ///< Empty unless a flag chose one.
  std::vector<std::string> compiler_flags;  ///< In the spelling that NVRTC and nvcc share.
  Assembly assembly;
  bool lto = false;
  bool separate = false;  ///< Compile as relocatable code.
};

/// Throws ArgumentError for an option that is out of range or has no meaning here.
Settings make_settings(const BuildOptions& build, const std::vector<InputOptions>& input,
                       const Target& target);

/// Translates nvcc's flags into `settings`.
void apply_flags(const std::vector<std::string>& flags, const Target& target, Settings& settings);

/// Translates the flags that nvcc takes from the environment variable `name`, as far as they change
/// a source's meaning. Those for the host's compiler, and any unknown, are left to nvcc.
void apply_flags_of_variable(const char* name, const Target& target, Settings& settings);

}  // namespace cukiln::jit
