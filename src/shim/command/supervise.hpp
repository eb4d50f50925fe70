// The command's side of a session.
#pragma once

#include <string>
#include <vector>

#include "shim/session/settings.hpp"

namespace cukiln::session {

struct Outcome {
  int status = 0;  ///< The program's, as a shell gives it.
  bool has_fault = false;
  std::vector<std::string> messages;
};

/// Runs a program and its children on the CPU device, and collects their reports. Throws
/// ArgumentError for settings that no CPU device has.
Outcome supervise(const std::vector<std::string>& words, Settings wanted);

}  // namespace cukiln::session
