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
/// A copy of `text` that lasts as long as the process. Equal texts share one.
std::string_view intern(std::string_view text);
}  // namespace detail

/// A `std::string_view` for a field of options, which cannot dangle: it keeps a copy of its text.
/// So `{.name = "step" + std::to_string(n)}` may be kept and used later.
class OwningStringView : public std::string_view {
 public:
  /// Empty.
  constexpr OwningStringView() = default;
  /// A const array is most often a literal, so its copy is never freed, and views of it stay valid.
  template <std::size_t Length>
  constexpr OwningStringView(const char (&text)[Length])
      : std::string_view(std::is_constant_evaluated() ? std::string_view(text)
                                                      : detail::intern(text)) {}
  /// Copies `text`.
  template <std::convertible_to<std::string_view> Text>
    requires(!std::is_same_v<std::remove_cvref_t<Text>, OwningStringView> &&
             !std::is_same_v<std::remove_extent_t<std::remove_reference_t<Text>>, const char>)
  constexpr OwningStringView(Text&& text) : std::string_view(std::forward<Text>(text)) {
    keep_copy();
  }
  /// Copies `size` characters.
  constexpr OwningStringView(const char* text, std::size_t size)
      : OwningStringView(std::string_view(text, size)) {}
  /// \cond
  constexpr OwningStringView(detail::Literal literal) : std::string_view(literal.text) {}
  constexpr OwningStringView(const OwningStringView& other) : std::string_view(other) {
    if (other.copy_ != nullptr) keep_copy();
  }
  constexpr OwningStringView& operator=(OwningStringView other) noexcept {
    swap(other);
    std::swap(copy_, other.copy_);
    return *this;
  }
  constexpr ~OwningStringView() {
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
