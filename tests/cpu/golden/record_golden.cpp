// Records what a GPU gives for the trials. README.md says how to use it.

#include <algorithm>
#include <filesystem>
#include <iostream>

#include "cpu/golden/results.hpp"

namespace cukiln::golden {
namespace {

/// Adds the trials that the folder's record lacks. A fault spoils the GPU for the whole process, so
/// it ends the run and gives false; the next run goes on after that trial.
bool run_suite(const Suite& suite, const std::string& folder) {
  const Device device = Device::gpu();
  const std::string path = record_path(suite.name, folder);
  Record record = std::filesystem::exists(path) ? Record(path) : Record();
  std::size_t count = 0;
  for (const Batch& batch : suite.build(device.target())) {
    const Module module = device.load(batch.image);
    for (const Trial& trial : batch.trials) {
      if (record.find(trial) != nullptr) continue;
      try {
        record.add(trial, run(device, module, trial));
        ++count;
      } catch (const Error& error) {
        std::cerr << trial.name << ": " << error.what() << '\n';
        record.add(trial, {});
        record.save(path, 9);
        return false;
      }
    }
  }
  record.save(path, 9);
  std::cout << suite.name << ": " << count << " trials on " << device.info().name << '\n';
  return true;
}

bool shorten_suite(const Suite& suite, const std::string& folder) {
  const Record whole(record_path(suite.name, folder));
  Record record;
  bool is_complete = true;
  for (const Batch& batch : suite.build(Target("cpu"))) {
    for (const Trial& trial : batch.trials) {
      if (const Result* result = whole.find(trial); result != nullptr && result->rows > 0) {
        record.add(trial, shortened(trial, *result));
      } else {
        std::cerr << trial.name << ": not in " << folder << '\n';
        is_complete = false;
      }
    }
  }
  record.save(record_path(suite.name), 19);
  return is_complete;
}

int record(const std::vector<std::string>& arguments) {
  if (arguments.size() < 2 || (arguments[0] != "run" && arguments[0] != "shorten")) {
    std::cerr << "usage, from the folder tests: record_golden run|shorten FOLDER [SUITE...]\n";
    return 2;
  }
  const auto names = std::span(arguments).subspan(2);
  std::size_t done = 0;
  const std::vector<Suite> suites = all_suites();
  for (const Suite& suite : suites) {
    if (!names.empty() && std::ranges::count(names, suite.name) == 0) continue;
    done += (arguments[0] == "run" ? run_suite : shorten_suite)(suite, arguments[1]) ? 1 : 0;
  }
  if (done == (names.empty() ? suites.size() : names.size())) return 0;
  std::cerr << "a suite is unknown or incomplete\n";
  return 1;
}

}  // namespace
}  // namespace cukiln::golden

int main(int count, char** arguments) try {
  return cukiln::golden::record({arguments + 1, arguments + count});
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
