#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "driver/checked.hpp"

namespace cukiln::driver {

/// JIT options in the driver's format: parallel arrays of keys and values.
struct JitOptions {
  std::vector<CUjit_option> keys;
  std::vector<void*> values;

  void add(CUjit_option key, std::uintptr_t value) {
    keys.push_back(key);
    values.push_back(reinterpret_cast<void*>(value));
  }
  unsigned size() const { return static_cast<unsigned>(keys.size()); }
};

/// One use of the driver's linker, in the current context. `api` must outlive it.
class Linking {
 public:
  Linking(const Checked& api, JitOptions options);
  Linking(const Linking&) = delete;
  Linking& operator=(const Linking&) = delete;
  ~Linking();

  /// PTX must be followed by a NUL, as the text of a std::string is.
  CUresult add(CUjitInputType kind, std::string_view bytes, const std::string& name,
               JitOptions options = {});

  /// `result` is valid as long as this object.
  CUresult complete(std::string_view& result);

  std::string info_log() const { return info_log_.data(); }
  std::string error_log() const { return error_log_.data(); }

 private:
  const Table& table_;
  JitOptions options_;  // The driver writes to these until the link is destroyed.
  std::vector<char> info_log_;
  std::vector<char> error_log_;
  CUlinkState link_ = nullptr;
};

}  // namespace cukiln::driver
