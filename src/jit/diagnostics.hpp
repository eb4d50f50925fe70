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

/// A successful tool's log, parted into its statistics and its warnings.
void sort_log(std::string_view log, std::string& info, std::string& warnings);

/// The error for a source that did not compile. `ptx` is what it gave before the assembler failed.
BuildError compile_error(const std::string& name, const std::string& log, std::string_view ptx);

/// The error that gives just `errors`, of which there is at least one.
BuildError compile_error(const std::vector<Diagnostic>& errors, const std::string& log);

/// The errors in a log that are about the source, and not about the names asked of it.
std::vector<Diagnostic> source_errors(std::string_view log);

/// Whether a linker's log shows that its input may be from a newer CUDA than itself.
bool blames_newer_cuda(std::string_view log);

/// The error for an assembler's or a linker's failure. `ptx` is the input at fault, if it is PTX.
BuildError link_error(const std::string& name, const std::string& log, std::string_view ptx,
                      std::string_view tool, int status = 0);

}  // namespace cukiln::jit
