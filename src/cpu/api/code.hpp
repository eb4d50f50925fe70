// Finds the PTX in what a program gives the driver, and says why code is refused.
#pragma once

#include <cukiln/input.hpp>

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "cpu/link/linked.hpp"

namespace cukiln::cpu {

/// The log buffers from a call's JIT options.
class Logs {
 public:
  Logs() = default;
  Logs(unsigned count, const CUjit_option* keys, void** values);

  /// Runs `work`, and converts a BuildError or InputError into a log message and a status.
  void reporting(const std::function<void()>& work) const;

 private:
  [[noreturn]] void refuse(CUresult status, std::string_view message) const;

  char* errors_ = nullptr;
  std::size_t capacity_ = 0;
};

/// One translation unit.
struct Source {
  std::string name;
  std::string text;
};

/// The best PTX for the device, of each translation unit in `bytes`. The device's library stands in
/// for libcudadevrt.a. Throws BuildError if a unit has only machine code.
std::vector<Source> sources_in(InputKind kind, std::string_view bytes, const std::string& name,
                               const Profile& profile);

/// The same for PTX, a cubin, a fatbin, nvcc's wrapper of fatbins or a linked image, which are
/// given without their size.
std::vector<Source> sources_at(const void* image, const Profile& profile);

/// The same for a file's content, whose size is checked.
std::vector<Source> sources_of_file(const char* path, const Profile& profile);

/// Throws `Refusal` if it cannot be read.
std::string read_input(const char* path);

std::shared_ptr<const Linked> link_sources(const std::vector<Source>& sources);

/// A linked image consists of this magic string, the CUlinkState handle, each unit's NUL-terminated
/// name and text, and a final NUL.
inline constexpr std::string_view linked_magic = "\177cukiln linked PTX";

}  // namespace cukiln::cpu
