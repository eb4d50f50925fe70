#pragma once

#include <string>
#include <vector>

#include "shim/session/journal.hpp"
#include "shim/session/settings.hpp"

namespace cukiln::session {

/// What to tell the user about a journal's entries, as messages with the gravest last.
std::vector<std::string> summary_of(const std::vector<Entry>& entries, const Settings& wanted);

}  // namespace cukiln::session
