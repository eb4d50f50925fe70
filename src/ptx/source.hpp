#pragma once

#include <string>
#include <string_view>

#include "ptx/instruction.hpp"

namespace cukiln::ptx {

/// PTX text, and the file name to use in error messages.
struct Source {
  std::string_view text;
  std::string_view file;
  bool quotes_line = true;  ///< Quote the line in errors, which costs a scan of the text each.

  /// Throws BuildError as `file:line:column: message`, with the line's text in its details.
  [[noreturn]] void fail(Position position, std::string_view message) const;
};

/// `text` in quotes, fit for a message however long or unprintable it is.
std::string in_quotes(std::string_view text);

/// `8.7` for 87.
std::string version_text(int version);

}  // namespace cukiln::ptx
