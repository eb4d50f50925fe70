// The file to which all the processes under one command append their reports.
#pragma once

#include <cukiln/counts.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace cukiln::session {

enum class Topic : char {
  fault = 'F',
  misuse = 'M',
  unsupported = 'U',
  obstacle = 'O',  ///< Why a program cannot work, with the cure.
  leak = 'L',
  counts = 'C',
};

struct Entry {
  Topic topic;
  std::string program;  ///< The command line of the process that wrote it.
  std::string text;

  bool operator==(const Entry&) const = default;
};

/// Appends in one write, so that processes do not mix their entries. False if that failed.
bool append(const std::string& journal, const std::vector<Entry>& entries);

/// The whole entries in a journal's bytes.
std::vector<Entry> entries_of(std::string_view bytes);

/// A line's counts as an entry's text, and back.
std::string as_entry_text(const LineCounts& line);
LineCounts counts_of(std::string_view text);

}  // namespace cukiln::session
