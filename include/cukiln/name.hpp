#pragma once

#include <concepts>
#include <cstddef>
#include <string_view>
#include <type_traits>
#include <utility>

namespace cukiln {

namespace detail {
/// Text that lasts as long as the process.
struct Literal {
  std::string_view text;
};
}  // namespace detail

/// A `std::string_view` for a field of options, which cannot dangle: it keeps a copy of any text
/// but a string literal. So `{.name = "step" + std::to_string(n)}` may be kept and used later.
class Name : public std::string_view {
 public:
  /// Empty.
  constexpr Name() = default;
  /// A const array is taken to be a literal, and is not copied.
  template <std::size_t Length>
  constexpr Name(const char (&literal)[Length]) : std::string_view(literal) {}
  /// Copies `text`.
  template <std::convertible_to<std::string_view> Text>
    requires(!std::is_same_v<std::remove_cvref_t<Text>, Name> &&
             !std::is_same_v<std::remove_extent_t<std::remove_reference_t<Text>>, const char>)
  constexpr Name(Text&& text) : std::string_view(std::forward<Text>(text)) {
    keep_copy();
  }
  /// Copies `size` characters.
  constexpr Name(const char* text, std::size_t size) : Name(std::string_view(text, size)) {}
  /// \cond
  constexpr Name(detail::Literal literal) : std::string_view(literal.text) {}
  constexpr Name(const Name& other) : std::string_view(other) {
    if (other.copy_ != nullptr) keep_copy();
  }
  constexpr Name& operator=(Name other) noexcept {
    swap(other);
    std::swap(copy_, other.copy_);
    return *this;
  }
  constexpr ~Name() {
    if (!std::is_constant_evaluated()) delete[] copy_;
  }
  /// \endcond

 private:
  constexpr void keep_copy() {
    if (std::is_constant_evaluated() || empty()) return;
    copy_ = new char[size() + 1]();
    std::string_view::operator=({copy_, copy(copy_, size())});
  }

  char* copy_ = nullptr;
};

}  // namespace cukiln
