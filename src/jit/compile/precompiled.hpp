#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "support/files.hpp"
#include "support/hash.hpp"

namespace cukiln::jit {

/// One compile's use of this process's precompiled headers: it reads the one for `key`, or makes
/// it, or does neither while another thread is making it. They are valid in one process only, so
/// they are kept as open files without names, and nothing is left behind.
class PrecompiledHeader {
 public:
  explicit PrecompiledHeader(const Hash& key);
  PrecompiledHeader(const PrecompiledHeader&) = delete;
  PrecompiledHeader& operator=(const PrecompiledHeader&) = delete;
  ~PrecompiledHeader();

  /// What to add to NVRTC's options.
  std::vector<std::string> flags() const;
  bool is_read() const { return file_ != nullptr; }

  /// Says that NVRTC has written the header whole, if this compile was to make it.
  void keep();

 private:
  Hash key_;
  std::shared_ptr<const FileDescriptor> file_;
  std::optional<TemporaryFolder> folder_;
};

}  // namespace cukiln::jit
