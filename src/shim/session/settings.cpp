#include "shim/session/settings.hpp"

#include <algorithm>

#include "image/profile.hpp"
#include "support/immortal.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace cukiln::session {
namespace {

constexpr const char* device_variable = "CUKILN_DEVICE";
constexpr const char* count_variable = "CUKILN_CPU_DEVICES";
constexpr const char* journal_variable = "CUKILN_EXEC_JOURNAL";

/// A setting that is on if `name` is in the variable's comma-separated list.
struct Switch {
  const char* variable;
  std::string_view name;
  bool Settings::* field;
};

constexpr Switch switches[] = {{"CUKILN_CHECK", "race", &Settings::check_races},
                               {"CUKILN_CHECK", "uninitialized", &Settings::check_uninitialized},
                               {"CUKILN_EXEC_REPORTS", "profile", &Settings::collect_counts},
                               {"CUKILN_EXEC_REPORTS", "leaks", &Settings::list_leaks}};

Settings read_settings() {
  Settings found;
  const std::string device = environment(device_variable).value_or("");
  if (image::find_cpu_profile(device) != nullptr) found.device = device;
  const int count = leading_number(environment(count_variable).value_or(""));
  if (count >= 1 && count <= image::cpu_devices_per_profile) found.device_count = count;
  for (const auto& [variable, name, field] : switches) {
    const std::string list = environment(variable).value_or("");
    found.*field = std::ranges::count(split(list, ','), name) != 0;
  }
  found.journal = environment(journal_variable).value_or("");
  return found;
}

}  // namespace

const Settings& settings() {
  static const Immortal<Settings> found(read_settings());
  return *found;
}

std::map<std::string, std::string> as_variables(const Settings& wanted) {
  std::map<std::string, std::string> variables{
      {device_variable, wanted.device},
      {count_variable, std::to_string(wanted.device_count)},
      {journal_variable, wanted.journal}};
  for (const auto& [variable, name, field] : switches) {
    std::string& list = variables[variable];
    if (wanted.*field) list.append(list.empty() ? "" : ",").append(name);
  }
  return variables;
}

}  // namespace cukiln::session
