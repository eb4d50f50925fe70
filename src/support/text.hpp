#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace cukiln {

/// The largest source, header or PTX text: 256 MiB.
inline constexpr std::size_t max_text_size = std::size_t{256} << 20;

/// Normalises text for compilers: converts UTF-16 and UTF-32 to UTF-8 and line ends to `\n`, and
/// drops byte-order marks and trailing NULs. Other bytes and all line numbers are preserved. Throws
/// InputError, naming `file`, if it is not text.
std::string decode_text(std::string bytes, const std::string& file);

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

inline bool is_word_character(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' ||
         static_cast<unsigned char>(c) >= 0x80;
}

std::string_view trimmed(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string replaced(std::string_view text, std::string_view from, std::string_view to);

/// What lies between the first `before` and the next `after`; empty if either is missing.
std::string_view between(std::string_view text, std::string_view before, std::string_view after);

/// The number that `text` begins with, or 0.
int leading_number(std::string_view text);

/// Line `number` of `text`, from 1; empty if there is none.
std::string_view line_of(std::string_view text, int number);

/// The number of insertions, deletions, changes and swaps that turn one text into the other.
std::size_t edit_distance(std::string_view from, std::string_view to);

/// `3 arguments`, `1 argument`.
std::string counted(std::size_t count, std::string_view noun);

}  // namespace cukiln
