#pragma once

#include <cukiln/path.hpp>
#include <cukiln/source_code.hpp>

#include <optional>
#include <string>
#include <vector>

namespace cukiln {

/// A macro: `{"RADIUS", 3}`, `{"GAIN", 0.1f}`, `{"T", type_name<float>()}`, `{"FAST"}`.
struct Define {
  std::string name;  ///< May have parameters: `TWICE(x)`.
  Code value = 1;    ///< What it stands for.
};

/// A header that exists only in memory.
struct Header {
  std::string name;  ///< As `#include` spells it.
  std::string text;  ///< Its content.
};

/// Who links machine code.
enum class LinkTool {
  automatic,  ///< nvJitLink where it is installed and knows the target, else the driver.
  nvjitlink,  ///< Needs the toolkit, but no GPU.
  driver,     ///< Needs a GPU, but no toolkit. It does no link-time optimisation.
};

/// Options for a whole build.
struct BuildOptions {
  /// Kernels and variables that the image must have: template instances such as `saxpy<float>`,
  /// and kernels that only an archive defines.
  std::vector<std::string> instantiate{};
  /// Macros for every source.
  std::vector<Define> defines{};
  /// Searched in order, before the toolkit's own.
  std::vector<Path> include_folders{};
  /// Found before any file of the same name.
  std::vector<Header> headers{};
  /// nvcc's flags, such as `--use_fast_math` or `-std=c++17`. One that has no meaning here is
  /// refused by name.
  std::vector<std::string> flags{};
  /// Optimise across inputs. A hint for PTX-only targets and for the driver's linker.
  bool lto = false;
  /// Make a library for later links: symbols may stay undefined, and unused functions are kept.
  bool relocatable = false;
  /// The level of the assembler's optimisation, 0 to 3.
  std::optional<int> optimization{};
  /// The most registers that a thread may use, 16 to 255.
  std::optional<int> max_registers{};
  /// Unoptimised code for a debugger.
  bool debug = false;
  /// Source lines for profilers and sanitizers. Always on for the CPU device.
  bool line_info = false;
  /// Put the tools' statistics into the info log.
  bool verbose = false;
  /// Who links machine code.
  LinkTool link_tool = LinkTool::automatic;
  /// Use the cache, in memory and on disk.
  bool cache = true;
  /// Keep heavy toolkit headers precompiled for this process. It costs the first compile a fifth
  /// more, so turn it off in a program that compiles once.
  bool precompile_headers = true;
};

/// Options for one input. Lists add to the build's lists; other fields override the build's.
struct InputOptions {
  std::vector<std::string> instantiate{};  ///< As in BuildOptions.
  std::vector<Define> defines{};           ///< As in BuildOptions.
  std::vector<Path> include_folders{};     ///< Searched before the build's.
  std::vector<Header> headers{};           ///< Found before the build's.
  std::vector<std::string> flags{};        ///< As in BuildOptions.
  std::optional<int> optimization{};       ///< As in BuildOptions.
  std::optional<int> max_registers{};      ///< As in BuildOptions.
  std::optional<bool> debug{};             ///< As in BuildOptions.
  std::optional<bool> line_info{};         ///< As in BuildOptions.
};

}  // namespace cukiln
