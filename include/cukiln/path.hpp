#pragma once

#include <concepts>
#include <string>
#include <string_view>
#include <utility>

namespace cukiln {

/// The name of a file or a folder, from a string or a `std::filesystem::path`. This class avoids
/// `<filesystem>`, which would add a third of a second to every compile that includes cukiln.
class Path {
 public:
  /// Empty.
  Path() = default;
  /// From a string.
  Path(std::string text) : text_(std::move(text)) {}
  /// From a string.
  Path(const char* text) : text_(text) {}
  /// From a string.
  Path(std::string_view text) : text_(text) {}
  /// From a `std::filesystem::path`.
  template <class StandardPath>
    requires requires(const StandardPath& path) {
      { path.native() } -> std::convertible_to<std::string>;
    }
  Path(const StandardPath& path) : text_(path.native()) {}

  /// As it was given.
  const std::string& string() const { return text_; }

 private:
  std::string text_;
};

}  // namespace cukiln
