#include <cukiln/error.hpp>

#include <algorithm>

#include "commands.hpp"
#include "console.hpp"
#include "shim/command/supervise.hpp"

namespace cukiln::cli {

int execute(const ExecCommand& command) {
  if (command.words.empty()) {
    throw ArgumentError("exec needs a program to run: cukiln exec -- PROGRAM ARG...");
  }
  session::Settings settings = command.settings;
  settings.check_races |= std::ranges::count(command.checks, "race") != 0;
  settings.check_uninitialized |= std::ranges::count(command.checks, "uninitialized") != 0;
  const session::Outcome outcome = session::supervise(command.words, settings);
  for (const std::string& message : outcome.messages) complain(message);
  return outcome.has_fault ? fault : outcome.status;
}

}  // namespace cukiln::cli
