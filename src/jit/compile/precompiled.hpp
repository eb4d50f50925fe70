#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "support/files.hpp"
#include "support/hash.hpp"

namespace cukiln::jit {

/// One compile's access to the process's precompiled headers: it reads the header for `key`,
/// creates it, or does neither while another thread is creating it. The headers are valid in one
/// process only, so they are kept as open, unlinked files and leave nothing on disk.
class PrecompiledHeader {
 public:
  explicit PrecompiledHeader(const Hash& key);
  PrecompiledHeader(const PrecompiledHeader&) = delete;
  PrecompiledHeader& operator=(const PrecompiledHeader&) = delete;
  ~PrecompiledHeader();

  std::vector<std::string> flags() const;
  bool is_read() const { return file_ != nullptr; }

  /// Call once NVRTC has written the header: publishes it, if this compile was its creator.
  void keep();

 private:
  Hash key_;
  std::shared_ptr<const FileDescriptor> file_;
  std::optional<TemporaryFolder> folder_;
};

}  // namespace cukiln::jit
