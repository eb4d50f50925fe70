#include "shim/command/supervise.hpp"

#include <cukiln/error.hpp>

#include <algorithm>

#include "image/profile.hpp"
#include "shim/command/child.hpp"
#include "shim/command/environment.hpp"
#include "shim/command/summary.hpp"
#include "support/files.hpp"
#include "support/format.hpp"

namespace cukiln::session {
namespace {

void require_valid(const Settings& wanted) {
  if (image::find_cpu_profile(wanted.device) == nullptr) {
    throw ArgumentError(formatted("--device is '{}', but must be cpu or cpu:sm_90", wanted.device));
  }
  if (wanted.device_count < 1 || wanted.device_count > image::cpu_devices_per_profile) {
    throw ArgumentError(formatted("--devices is {}, but must be from 1 to {}", wanted.device_count,
                                  image::cpu_devices_per_profile));
  }
}

}  // namespace

Outcome supervise(const std::vector<std::string>& words, Settings wanted) {
  require_valid(wanted);
  const TemporaryFolder folder;
  wanted.journal = folder / "journal";
  write_file(wanted.journal, "");
  // A program that clears the temporary folder cannot take earlier reports with it.
  const FileDescriptor journal = open_for_reading(wanted.journal);

  const Ending ending = run_child(words, environment_for(wanted));
  const std::vector<Entry> entries = entries_of(read_file(journal, wanted.journal));
  Outcome outcome{ending.status, std::ranges::count(entries, Topic::fault, &Entry::topic) != 0,
                  summary_of(entries, wanted)};
  if (!ending.problem.empty()) outcome.messages.push_back(ending.problem);
  return outcome;
}

}  // namespace cukiln::session
