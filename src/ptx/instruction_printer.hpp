// Internals of the PTX printer: a fast text buffer, and the printer of instructions and operands.
#pragma once

#include <charconv>
#include <concepts>
#include <string>
#include <string_view>
#include <utility>

#include "ptx/module.hpp"

namespace cukiln::ptx {

/// A text buffer that appends small pieces faster than `std::string::append` does.
class Text {
 public:
  Text() = default;
  Text(const Text&) = delete;
  Text& operator=(const Text&) = delete;

  [[gnu::always_inline]] Text& operator<<(std::string_view piece) {
    const std::size_t size = piece.size();
    const char* const from = piece.data();
    char* const to = extend(size);
    // Most pieces are too short to be worth a memmove call.
    if (size > 3) {
      std::copy_n(from, size, to);
    } else if (size != 0) {
      to[0] = from[0];
      to[size / 2] = from[size / 2];
      to[size - 1] = from[size - 1];
    }
    return *this;
  }
  Text& operator<<(char c) {
    *extend(1) = c;
    return *this;
  }
  Text& operator<<(std::integral auto number) {
    constexpr std::size_t longest = 20;
    char* const start = extend(longest);
    if (std::cmp_less(number, 0) || std::cmp_greater(number, 99)) {
      at_ = std::to_chars(start, start + longest, number).ptr;
    } else {
      at_ = start + (number < 10 ? 1 : 2);
      start[0] = static_cast<char>('0' + number / 10);
      at_[-1] = static_cast<char>('0' + number % 10);
    }
    return *this;
  }
  /// Upper-case hexadecimal with exactly `digits` digits.
  void put_hex(std::uint64_t value, unsigned digits) {
    char* const start = extend(digits);
    for (; digits > 0; value >>= 4) start[--digits] = "0123456789ABCDEF"[value & 15];
  }

  /// Makes room for `count` more characters. Out of line, so that `extend` can be inlined.
  [[gnu::noinline]] void reserve(std::size_t count) {
    const std::size_t size = at_ - buffer_.data();
    buffer_.resize(2 * size + count);
    at_ = buffer_.data() + size;
    end_ = buffer_.data() + buffer_.size();
  }
  std::string finish() && {
    buffer_.resize(at_ - buffer_.data());
    return std::move(buffer_);
  }

 private:
  [[gnu::always_inline]] char* extend(std::size_t count) {
    if (static_cast<std::size_t>(end_ - at_) < count) [[unlikely]]
      reserve(count + 64);
    return std::exchange(at_, at_ + count);
  }

  std::string buffer_;
  char* at_ = buffer_.data();
  char* end_ = at_;
};

/// Writes the instructions and operands of one function.
class InstructionPrinter {
 public:
  InstructionPrinter(Text& text, const Module& module, const Function& function)
      : text_(text), module_(module), function_(function) {}

  /// Omits the semicolon.
  void print(const Instruction& instruction);
  void print(const Operand& operand);

 private:
  void print_value(const Operand& operand);
  void print_group(const Operand& group);
  void print_register(Index index);
  void print_register_name(const Register& reg);
  bool is_whole_register(std::span<const Operand> elements) const;

  Text& text_;
  const Module& module_;
  const Function& function_;
};

}  // namespace cukiln::ptx
