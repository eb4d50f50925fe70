#pragma once

#include <cukiln/error.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace cukiln::jit {

/// One message of NVRTC, nvcc or the host's preprocessor.
struct Diagnostic {
  std::string file;
  int line = 0;
  int column = 0;
  bool is_error = false;
  bool is_fatal = false;  ///< The tool read no further, as after a missing header.
  std::string message;
  std::string source_line;
  std::string notes;  ///< The lines below the first, as the tool printed them.

  /// `a.cu:3:5: error: …`, with the notes.
  std::string text() const;
};

std::vector<Diagnostic> parse_diagnostics(std::string_view log);

/// Splits a successful tool's log into statistics and warnings.
void sort_log(std::string_view log, std::string& info, std::string& warnings);

/// The error for a source that did not compile. `ptx` is its PTX, if only the assembler failed.
BuildError compile_error(const std::string& name, const std::string& log, std::string_view ptx);

/// A BuildError that lists only `errors`, which must not be empty.
BuildError compile_error(const std::vector<Diagnostic>& errors, const std::string& log);

/// The errors in `log` that concern the source itself, not the requested name expressions.
std::vector<Diagnostic> source_errors(std::string_view log);

/// Whether a linker's log shows that its input may be from a newer CUDA than itself.
bool blames_newer_cuda(std::string_view log);

/// The error for an assembler's or a linker's failure. `ptx` is the input at fault, if it is PTX.
BuildError link_error(const std::string& name, const std::string& log, std::string_view ptx,
                      std::string_view tool, int status = 0);

}  // namespace cukiln::jit
