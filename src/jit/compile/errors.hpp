#pragma once

#include <cukiln/error.hpp>

#include <optional>
#include <string>
#include <vector>

#include "jit/diagnostics.hpp"
#include "jit/preprocess/source_tree.hpp"

namespace cukiln::jit {

/// The failed attempts to compile one source. Each compiler adds spurious errors: NVRTC for host
/// code, nvcc for NVRTC-only code. Errors that both report are the user's real mistakes.
class Failures {
 public:
  void add_nvrtc(const BuildError& error) { keep_better(nvrtc_, error); }
  /// For an attempt without nvcc's semantics: kept only if it removes errors and adds none.
  void add_last_resort(const BuildError& error);
  void add_nvcc(const BuildError& error) { keep_better(nvcc_, error); }

  /// Whether NVRTC's front end accepted the source, and only code generation failed.
  bool has_passed_front_end() const { return nvrtc_ && nvrtc_->errors.empty(); }

  /// Whether every NVRTC attempt stopped at a fatal error, such as a missing header.
  bool has_stopped_nvrtc() const { return nvrtc_ && nvrtc_->is_stopped(); }

  /// Whether NVRTC has reported each error of nvcc's too.
  bool do_compilers_agree() const;

  /// NVRTC's first error, in one line.
  std::string nvrtc_reason() const;

  /// The error to show the user, with advice if a fix is known.
  BuildError users_error(const SourceTree& tree) const;

 private:
  struct Failure {
    BuildError error;
    std::vector<Diagnostic> errors;

    bool is_stopped() const;
  };

  static void keep_better(std::optional<Failure>& best, const BuildError& error);
  BuildError real_error() const;

  std::optional<Failure> nvrtc_, nvcc_;  // Of each compiler, the attempt that got furthest.
};

}  // namespace cukiln::jit
