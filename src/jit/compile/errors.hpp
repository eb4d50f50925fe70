#pragma once

#include <cukiln/error.hpp>

#include <optional>
#include <string>
#include <vector>

#include "jit/diagnostics.hpp"
#include "jit/preprocess/source_tree.hpp"

namespace cukiln::jit {

/// The failed attempts at one source. Each compiler has noise of its own: NVRTC refuses host code,
/// and nvcc what was written for NVRTC. What both refuse is the user's mistake.
class Failures {
 public:
  void add_nvrtc(const BuildError& error) { keep_better(nvrtc_, error); }
  /// For an attempt whose meaning is not nvcc's: it counts only if it clears errors and adds none.
  void add_last_resort(const BuildError& error);
  void add_nvcc(const BuildError& error) { keep_better(nvcc_, error); }

  /// Whether NVRTC failed only in making code.
  bool has_passed_front_end() const { return nvrtc_ && nvrtc_->errors.empty(); }

  /// Whether NVRTC has never read the whole source, as for a header that it lacks.
  bool has_stopped_nvrtc() const { return nvrtc_ && nvrtc_->is_stopped(); }

  /// Whether NVRTC has reported each error of nvcc's too.
  bool do_compilers_agree() const;

  /// NVRTC's first error, in one line.
  std::string nvrtc_reason() const;

  /// The error to show, with the way out where one is known.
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
