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
constexpr const char* switches_variable = "CUKILN_EXEC_SWITCHES";
constexpr const char* journal_variable = "CUKILN_EXEC_JOURNAL";

constexpr std::pair<std::string_view, bool Settings::*> switches[] = {
    {"race", &Settings::check_races},
    {"uninitialized", &Settings::check_uninitialized},
    {"profile", &Settings::collect_counts},
    {"leaks", &Settings::list_leaks}};

Settings read_settings() {
  Settings found;
  const std::string device = environment(device_variable).value_or("");
  if (image::find_cpu_profile(device) != nullptr) found.device = device;
  const int count = leading_number(environment(count_variable).value_or(""));
  if (count >= 1 && count <= image::cpu_devices_per_profile) found.device_count = count;
  const std::string list = environment(switches_variable).value_or("");
  const std::vector<std::string_view> names = split(list, ',');
  for (const auto& [name, field] : switches) found.*field = std::ranges::count(names, name) != 0;
  found.journal = environment(journal_variable).value_or("");
  return found;
}

}  // namespace

const Settings& settings() {
  static const Immortal<Settings> found(read_settings());
  return *found;
}

std::map<std::string, std::string> as_variables(const Settings& wanted) {
  std::string list;
  for (const auto& [name, field] : switches) {
    if (wanted.*field) list.append(list.empty() ? "" : ",").append(name);
  }
  return {{device_variable, wanted.device},
          {count_variable, std::to_string(wanted.device_count)},
          {switches_variable, list},
          {journal_variable, wanted.journal}};
}

}  // namespace cukiln::session
