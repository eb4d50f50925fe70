// What the libraries tell `cukiln exec`. A report is on file when its call returns, so it survives
// a crash. Without the command, it goes to standard error. Any thread may call, also at exit.
#pragma once

#include <cukiln/counts.hpp>

#include <span>
#include <string_view>

namespace cukiln::session {

/// A kernel faulted, as `cpu::Fault::report` describes. The command's exit status becomes 3.
void report_fault(std::string_view description) noexcept;

/// A call was refused, as in "cudaMemcpy: the destination is 4 bytes too short".
void report_misuse(std::string_view message) noexcept;

/// A function answered "not supported". Each name is reported once.
void report_unsupported(std::string_view function) noexcept;

/// `cuGetExportTable` was called, which only NVIDIA's own libraries do. `caller` is the call's
/// return address, which tells a static runtime from cuBLAS and its like.
void report_closed_library(const void* caller) noexcept;

/// A module has only machine code, for `targets` such as "sm_80, sm_90".
void report_missing_ptx(std::string_view targets) noexcept;

/// A module's PTX is for `target`, such as "sm_90a", which the device cannot run.
void report_newer_ptx(std::string_view target) noexcept;

/// A module or a kernel does not load, for another reason that `message` gives.
void report_refusal(std::string_view message) noexcept;

/// An allocation outlived the program. `allocation` is as in "400-byte buffer on device 0".
void report_leak(std::string_view allocation) noexcept;

/// The command adds up the counts of all calls and processes.
void report_counts(std::span<const LineCounts> lines) noexcept;

}  // namespace cukiln::session
