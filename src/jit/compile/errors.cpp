#include "jit/compile/errors.hpp"

#include <algorithm>

#include "jit/compile/compile.hpp"
#include "jit/preprocess/standard_headers.hpp"
#include "jit/toolkit/toolkit.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace cukiln::jit {
namespace {

bool are_on_one_line(const Diagnostic& one, const Diagnostic& other) {
  return one.line == other.line && one.file == other.file;
}

bool are_the_same(const Diagnostic& one, const Diagnostic& other) {
  return are_on_one_line(one, other) &&
         (one.message == other.message || (one.is_fatal && other.is_fatal));
}

/// Those of `errors` that match one of `others`.
std::vector<Diagnostic> matching(std::vector<Diagnostic> errors,
                                 const std::vector<Diagnostic>& others,
                                 bool (*match)(const Diagnostic&, const Diagnostic&)) {
  std::erase_if(errors, [&](const Diagnostic& error) {
    return std::ranges::none_of(others,
                                [&](const Diagnostic& other) { return match(error, other); });
  });
  return errors;
}

/// The header that NVRTC or the host's preprocessor could not find, or nothing.
std::string missing_header(std::string_view message) {
  if (contains(message, ": No such file"))
    return std::string(between(message, "error: ", ": No such file"));
  return std::string(between(message, "open source file \"", "\""));
}

/// Advice on fixing the error in `message`; empty if it is not a known case.
std::string advice_for(std::string_view message) {
  const auto says = [&](const char* words) { return contains(message, words); };
  if (says("\"cudaDeviceSynchronize") || says("\"cudaStreamSynchronize")) {
    return "Since CUDA 12 a kernel cannot wait for its children. Put what must follow them into a "
           "kernel of its own, and launch that into the cudaStreamTailLaunch stream: "
           "next<<<1, 1, 0, cudaStreamTailLaunch>>>(…).";
  }
  if (const std::string header = missing_header(message); !header.empty()) {
    const bool is_toolkit_header = header.starts_with("cuda") || header.starts_with("cub/") ||
                                   header.starts_with("crt/") || header.starts_with("curand") ||
                                   header.starts_with("cooperative_groups") || header == "mma.h";
    if (is_toolkit_header) return toolkit().explain_missing(header);
    return "Add the header's folder with -I or BuildOptions::include_folders.";
  }
  if (says("#include nested depth")) return "A header includes itself: give it #pragma once.";
  if (says("texture is not a template") || says("identifier \"texture\"")) {
    return "CUDA 12 has no texture references: take a cudaTextureObject_t as a parameter.";
  }
  if (says("identifier \"__shfl") || says("identifier \"__ballot\"")) {
    return "Since Volta, warp functions take a mask: write __shfl_sync(0xffffffff, …) and the "
           "like.";
  }
  return {};
}

std::string advice_without_nvcc(const SourceTree& tree, std::string_view message) {
  const std::string header = missing_header(message);
  const bool is_of_host = !header.empty() && is_host_library_header(header);
  if (is_of_host && is_in_libcudacxx(header))
    return toolkit().explain_missing("cuda/std/" + header);
  if (is_of_host || tree.has_main) {
    return formatted(
        "Host code is the cause ({}): NVRTC compiles device code alone. Move the "
        "kernels to a file of their own, or provide nvcc. {}",
        is_of_host ? formatted("it includes <{}>", header) : "it defines main", why_no_nvcc());
  }
  const std::string advice = advice_for(message);
  return !advice.empty() ? advice
                         : "If nvcc builds this source, add nvcc to the toolkit: it takes over "
                           "what NVRTC cannot compile.";
}

}  // namespace

bool Failures::Failure::is_stopped() const {
  return std::ranges::any_of(errors, &Diagnostic::is_fatal);
}

void Failures::keep_better(std::optional<Failure>& best, const BuildError& error) {
  Failure failure{error, source_errors(error.details().log)};
  const auto rank = [](const Failure& one) {
    return std::pair(one.is_stopped(), one.errors.size());
  };
  if (!best || rank(failure) < rank(*best)) best = std::move(failure);
}

void Failures::add_last_resort(const BuildError& error) {
  const std::vector<Diagnostic> errors = source_errors(error.details().log);
  const bool adds_none =
      nvrtc_ && matching(errors, nvrtc_->errors, are_on_one_line).size() == errors.size();
  if (adds_none || has_stopped_nvrtc()) add_nvrtc(error);
}

bool Failures::do_compilers_agree() const {
  return nvrtc_ && nvcc_ && !nvcc_->errors.empty() &&
         matching(nvcc_->errors, nvrtc_->errors, are_the_same).size() == nvcc_->errors.size();
}

std::string Failures::nvrtc_reason() const {
  return nvrtc_ ? std::string(line_of(nvrtc_->error.what(), 1)) : "";
}

BuildError Failures::real_error() const {
  if (!nvrtc_ || !nvcc_) return (nvrtc_ ? nvrtc_ : nvcc_).value().error;
  if (has_passed_front_end()) return nvrtc_->error;
  const auto of_both = matching(nvrtc_->errors, nvcc_->errors, are_the_same);
  if (!of_both.empty()) return compile_error(of_both, nvrtc_->error.details().log);
  const auto on_lines_of_both = matching(nvcc_->errors, nvrtc_->errors, are_on_one_line);
  if (!on_lines_of_both.empty()) return compile_error(on_lines_of_both, nvcc_->error.details().log);
  // If no nvcc error has a line number, nvcc never read the source (no host compiler, say).
  const bool is_nvcc_broken =
      std::ranges::all_of(nvcc_->errors, [](const Diagnostic& one) { return one.line == 0; });
  if (!is_nvcc_broken) return nvcc_->error;
  return BuildError(formatted("{}\nnvcc fails too: {}", nvrtc_->error.what(), nvcc_->error.what()),
                    nvrtc_->error.details());
}

BuildError Failures::users_error(const SourceTree& tree) const {
  BuildError error = real_error();
  const bool lacks_nvcc = !nvcc_ && !has_passed_front_end();
  const std::string advice =
      lacks_nvcc ? advice_without_nvcc(tree, error.what()) : advice_for(error.what());
  return advice.empty() ? error
                        : BuildError(formatted("{}\n{}", error.what(), advice), error.details());
}

}  // namespace cukiln::jit
