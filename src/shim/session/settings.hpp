// What `cukiln exec` was asked for. It travels in the environment, so that children inherit it.
#pragma once

#include <map>
#include <string>

namespace cukiln::session {

struct Settings {
  std::string device = "cpu";  ///< The id of one of `image::cpu_profiles`.
  int device_count = 1;
  bool check_races = false;
  bool check_uninitialized = false;
  bool collect_counts = false;
  bool list_leaks = false;
  std::string journal;  ///< The file that takes the reports. Empty without the command.
};

/// This process's settings, read once. A variable that is unset or invalid leaves its default.
const Settings& settings();

/// The variables from which `settings` reads `wanted`.
std::map<std::string, std::string> as_variables(const Settings& wanted);

}  // namespace cukiln::session
