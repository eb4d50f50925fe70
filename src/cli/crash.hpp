#pragma once

#include <string>
#include <vector>

namespace cukiln::cli {

/// From now on, a crash within one of NVIDIA's libraries ends the process with status 1, and with a
/// message that names the library and `inputs`. Any other crash stays as it was.
void report_tool_crashes(const std::vector<std::string>& inputs);

}  // namespace cukiln::cli
