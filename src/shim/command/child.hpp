#pragma once

#include <map>
#include <string>
#include <vector>

namespace cukiln::session {

using Variables = std::map<std::string, std::string>;

/// How a program ended.
struct Ending {
  int status = 0;       ///< As a shell gives it: 126 or 127 if it did not start, or 128 + a signal.
  std::string problem;  ///< What a shell would have said, if anything.
};

/// Runs a program, found as a shell would, with `variables` added to its environment. The signals
/// that would end this process go to the program, and stay blocked afterwards.
Ending run_child(std::vector<std::string> words, const Variables& variables);

}  // namespace cukiln::session
