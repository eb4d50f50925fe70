#pragma once

// Warnings for C++ that compiles in a traced lambda, but behaves differently than on the host.

#include <cukiln/log.hpp>

#include <string>
#include <vector>

#include "trace/recorder.hpp"

namespace cukiln::trace {

/// Logs a warning for each mistake in a trace that is about to become a kernel, at most once per
/// source line and process. With `retraces`, it may call the lambda again.
void warn_of_mistakes(const Recorder& recorder, bool retraces);

struct Mistake {
  Site site;  ///< Of the block or the element.
  std::string message;
  LogLevel level = LogLevel::warning;
};
using Mistakes = std::vector<Mistake>;

/// `file:line`.
std::string to_string(Site site);

/// A `CK_IF`, a `CK_WHILE` or a `CK_FOR` on a tape.
struct TracedBlock {
  Op op = Op::nothing;
  Site site;
  std::size_t depth = 0;  ///< 1 for the outermost.
  NodeIndex begin = 0;
  NodeIndex first_end = 0;  ///< Of its first branch, or of its body.
  NodeIndex end = 0;

  std::string_view macro() const {
    return op == Op::begin_if ? "CK_IF" : op == Op::begin_for ? "CK_FOR" : "CK_WHILE";
  }
};

/// Blocks that change a host variable, which later code then uses. It calls the lambda again.
Mistakes find_host_variables(const Recorder& recorder, const std::vector<TracedBlock>& blocks);

/// Assignments to a copy of a memory element, as through `auto&& v = x[i]`, which store nothing.
Mistakes find_lost_stores(const Tape& tape);

/// Each plain `continue` that a `CK_IF` catches, in those source files that can be read.
Mistakes find_plain_continues(const std::vector<TracedBlock>& blocks);

}  // namespace cukiln::trace
