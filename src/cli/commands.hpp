#pragma once

#include <cukiln/device_info.hpp>
#include <cukiln/image.hpp>
#include <cukiln/input.hpp>
#include <cukiln/options.hpp>

#include <map>
#include <string>
#include <vector>

#include "shim/session/settings.hpp"

namespace cukiln::cli {

enum ExitStatus { done = 0, bad_input = 1, wrong_usage = 2, fault = 3, cancelled = 130 };

/// The input files and build options of `run`, `build` and `inspect`.
struct Sources {
  std::vector<std::string> files;
  std::vector<std::string> include_folders;
  std::vector<std::string> defines;  ///< `NAME` or `NAME=VALUE`.
  BuildOptions options;              ///< The rest.

  std::vector<Input> inputs() const;
  BuildOptions all_options() const;
  /// Prints the warnings, and the rest of the log if that was asked for.
  void show(const BuildLog& log) const;
};

struct RunCommand {
  Sources sources;
  std::string kernel;
  std::string device = "auto";
  std::string grid, block, cluster;
  std::string shared_bytes = "0";
  bool cooperative = false;
  std::vector<std::string> checks;
  std::map<Limit, std::string> limits;  ///< An empty value leaves its limit alone.
  std::vector<std::string> saves;       ///< `INDEX=FILE`.
  bool progress = false;
  bool profile = false;
  bool time = false;
  bool json = false;
  std::vector<std::string> arguments;
};

struct BuildCommand {
  Sources sources;
  std::vector<std::string> targets;
  std::string output;
};

struct InspectCommand {
  Sources sources;
  std::string target = "sm_80";
};

struct ExecCommand {
  session::Settings settings = session::settings();
  std::vector<std::string> checks;
  std::vector<std::string> words;  ///< The program and its arguments.
};

// These throw cukiln's errors.
void execute(const RunCommand& command);
void execute(const BuildCommand& command);
void execute(const InspectCommand& command);
/// Returns the command's exit status.
int execute(const ExecCommand& command);
void show_devices();
void show_cache();
/// Returns whether all that is installed works.
bool run_doctor();

}  // namespace cukiln::cli
