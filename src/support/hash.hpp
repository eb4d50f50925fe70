#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

namespace cukiln {

/// 128 bits of XXH3.
struct Hash {
  std::array<std::uint64_t, 2> words{};

  auto operator<=>(const Hash&) const = default;
  std::string hex() const;
};

Hash hash_of(std::string_view bytes);

/// Hashes a sequence of values, including their boundaries: ("ab", "c") differs from ("a", "bc").
class Hasher {
 public:
  template <class... Values>
  Hasher& add(const Values&... values) {
    (add_one(values), ...);
    return *this;
  }
  Hash finish() const { return hash_of(record_); }

 private:
  template <class T>
  void add_one(const T& value) {
    if constexpr (std::is_convertible_v<T, std::string_view>) {
      add_one(hash_of(value));
    } else if constexpr (requires { value.begin(); }) {
      add_one(value.size());
      for (const auto& element : value) add_one(element);
    } else {
      static_assert(std::has_unique_object_representations_v<T>);
      record_.append(reinterpret_cast<const char*>(&value), sizeof value);
    }
  }

  std::string record_;
};

}  // namespace cukiln
