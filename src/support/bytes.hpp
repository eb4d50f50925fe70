#pragma once

#include <cukiln/error.hpp>

#include <bit>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "support/format.hpp"

namespace cukiln {

static_assert(std::endian::native == std::endian::little, "as CUDA's formats and hosts are");

inline std::string_view as_text(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline std::span<const std::byte> as_span(std::string_view text) {
  return std::as_bytes(std::span(text));
}

/// Part of an untrusted file. A read past its end throws InputError. It keeps a view of the bytes
/// and of the file's name.
class Bytes {
 public:
  Bytes(std::string_view data, std::string_view file) : data_(data), file_(file) {}

  std::string_view view() const { return data_; }
  std::size_t size() const { return data_.size(); }

  Bytes slice(std::uint64_t offset, std::uint64_t size) const {
    if (offset > data_.size() || size > data_.size() - offset) {
      fail(formatted("it needs {} bytes at offset {}, of {} in all", size, offset, data_.size()));
    }
    return {data_.substr(offset, size), file_};
  }

  Bytes from(std::uint64_t offset) const {
    return slice(offset, offset < data_.size() ? data_.size() - offset : 0);
  }

  template <class T>
  T read(std::uint64_t offset) const {
    T value;
    slice(offset, sizeof(T)).data_.copy(reinterpret_cast<char*>(&value), sizeof(T));
    return value;
  }

  /// The NUL-terminated string at `offset`.
  std::string_view string(std::uint64_t offset) const {
    const std::string_view rest = from(offset).data_;
    const std::size_t end = rest.find('\0');
    if (end == std::string_view::npos) fail("a name has no end");
    return rest.substr(0, end);
  }

  [[noreturn]] void fail(std::string_view reason) const {
    throw InputError(formatted("{} is truncated or damaged: {}", file_, reason),
                     {.file = std::string(file_)});
  }

 private:
  std::string_view data_;
  std::string_view file_;
};

}  // namespace cukiln
