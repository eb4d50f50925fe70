#include "shim/command/environment.hpp"

#include <cukiln/error.hpp>

#include "shim/hooks/layout.hpp"
#include "shim/hooks/line_info.hpp"
#include "support/files.hpp"
#include "support/format.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace cukiln::session {
namespace {

/// It has the same place beside the command's folder in a build tree, a package and a wheel.
std::string libraries_folder() {
  const std::string command = program_path();
  const std::string folder = formatted("{}{}", folder_of(folder_of(command)), hooks::folder);
  for (const char* name : {"libcuda.so.1", hooks::loader_module}) {
    if (is_file(path_within(folder, name))) continue;
    throw DeviceError(
        formatted("exec needs {}, which is missing from {}: build or install all of "
                  "cukiln, and link to the command rather than copy it",
                  name, folder));
  }
  if (folder.find_first_of(":;$") != std::string::npos) {
    throw DeviceError(
        formatted("the loader cannot search {}: move cukiln to a path without a "
                  "colon, a semicolon or a dollar sign",
                  folder));
  }
  return folder;
}

/// The list in `variable`, with `first` in place of what an outer `cukiln exec` put there.
std::string search_path(const char* variable, std::string first) {
  const std::string inherited = environment(variable).value_or("");
  if (inherited.empty()) return first;
  for (const std::string_view entry : split(inherited, ':')) {
    if (!contains(entry, hooks::folder)) first.append(":").append(entry);
  }
  return first;
}

}  // namespace

Variables environment_for(const Settings& wanted) {
  const std::string folder = libraries_folder();
  Variables variables = as_variables(wanted);
  variables["LD_LIBRARY_PATH"] = search_path("LD_LIBRARY_PATH", folder);
  for (const auto& [variable, name] : {std::pair{"LD_AUDIT", hooks::loader_module},
                                       {"COMPILER_PATH", hooks::linkers_folder},
                                       {"PYTHONPATH", hooks::python_folder}}) {
    variables[variable] = search_path(variable, path_within(folder, name));
  }
  const std::string flags = environment(hooks::nvcc_flags_variable).value_or("");
  if (!flags.starts_with(hooks::line_info_flag)) {
    variables[hooks::nvcc_flags_variable] = formatted("{} {}", hooks::line_info_flag, flags);
  }
  return variables;
}

}  // namespace cukiln::session
