#pragma once

// From places in PTX to the lines of the source that it was compiled from.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ptx/module.hpp"

namespace cukiln::ptx {

struct SourceLine {
  std::string file;
  int line = 0;

  /// `a.cu:3`
  std::string text() const;
};

/// The line of an instruction, then those of the calls that it was inlined through. None without
/// line information.
std::vector<SourceLine> source_lines(const Module& module, const Function& function,
                                     const Instruction& instruction);

/// The innermost of some `source_lines` in the file of the function itself, as against the headers
/// that it uses.
std::span<const SourceLine>::iterator own_line(std::span<const SourceLine> lines);

/// The function whose definition covers a line of the PTX; null if none does.
const Function* function_at(const Module& module, int line);

/// The own line of the instruction on a line of the PTX. Any other line of `function` counts as
/// the instruction before it, or else as the first.
std::optional<SourceLine> source_line_at(const Module& module, const Function& function, int line);

}  // namespace cukiln::ptx
