#pragma once

// Edits to PTX text. They preserve line numbers, so that error messages stay accurate.

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "ptx/module.hpp"

namespace cukiln::ptx {

/// The `.version` and `.target` of PTX text.
struct Header {
  int version = 0;     ///< 87 for `.version 8.7`.
  std::string target;  ///< The `sm_…` word of `.target`.
};

/// Throws BuildError, naming `file`, if the text is not PTX.
Header read_header(std::string_view text, std::string_view file);

std::string with_header(std::string_view text, const Header& header);

/// From old names to new ones.
using Renaming = std::map<std::string, std::string, std::less<>>;
std::string with_names(std::string_view text, const Renaming& renaming);

/// Replaces the body of each of `functions`, which were parsed from `text`, with a `trap`.
std::string with_traps(std::string_view text, std::vector<const Function*> functions);

}  // namespace cukiln::ptx
