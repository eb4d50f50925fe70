#include "support/text.hpp"

#include <cukiln/error.hpp>

#include <iconv.h>
#include <rapidjson/encodedstream.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <numeric>

#include "support/format.hpp"

namespace cukiln {
namespace {

using namespace std::string_view_literals;

/// Converts UTF-16 and UTF-32 to UTF-8, with U+FFFD for invalid units. Other input is unchanged.
std::string to_utf8(std::string bytes, const std::string& file) {
  std::array start{' ', ' ', ' ', ' '};
  bytes.copy(start.data(), start.size());
  rapidjson::MemoryStream memory(start.data(), start.size());
  const auto type =
      rapidjson::AutoUTFInputStream<unsigned, rapidjson::MemoryStream>(memory).GetType();
  if (type == rapidjson::kUTF8) return bytes;

  const char* const encoding = std::array{"", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"}[type];
  const std::size_t unit = type < rapidjson::kUTF32LE ? 2 : 4;
  if (bytes.find_first_not_of('\0', bytes.size() / unit * unit) != std::string::npos) {
    throw InputError(
        formatted("{} is truncated: it ends within a UTF-{} character", file, unit * 8),
        {.file = file});
  }
  const iconv_t converter = iconv_open("UTF-8", encoding);
  if (converter == reinterpret_cast<iconv_t>(-1)) {
    throw InputError(
        formatted("{} is in {}, for which iconv has no converter here", file, encoding),
        {.file = file});
  }
  std::string text(bytes.size() / unit * 4, '\0');
  char *in = bytes.data(), *out = text.data();
  std::size_t left = bytes.size() / unit * unit, room = text.size();
  for (; iconv(converter, &in, &left, &out, &room) != 0 && left > 0;
       in += unit, left -= unit, room -= 3) {
    out += "\xEF\xBF\xBD"sv.copy(out, 3);
  }
  iconv_close(converter);
  text.resize(out - text.data());
  return text;
}

void unify_line_ends(std::string& text) {
  std::size_t size = text.find('\r');
  if (size == std::string::npos) return;
  for (std::size_t i = size; i < text.size(); ++i) {
    if (text[i] != '\r') {
      text[size++] = text[i];
      continue;
    }
    // A run of CRs before an LF comes from converting twice, and is one line end.
    const std::size_t end = std::min(text.find_first_not_of('\r', i), text.size());
    const std::size_t lines = text[end] == '\n' ? 0 : end - i;
    std::fill_n(text.begin() + static_cast<std::ptrdiff_t>(size), lines, '\n');
    size += lines;
    i = end - 1;
  }
  text.resize(size);
}

}  // namespace

std::string decode_text(std::string bytes, const std::string& file) {
  if (bytes.size() > max_text_size) {
    throw InputError(
        formatted("{} is larger than the limit of {} MiB for text", file, max_text_size >> 20),
        {.file = file});
  }
  std::string text = to_utf8(std::move(bytes), file);

  // Files joined by `cat` can have a byte-order mark at the start of a later line.
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  while (text.starts_with(mark)) text.erase(0, mark.size());
  text.resize(text.find_last_not_of("\0\x1A"sv) + 1);
  unify_line_ends(text);
  if (contains(text, mark)) text = replaced(text, "\n\xEF\xBB\xBF", "\n");

  if (const std::size_t nul = text.find('\0'); nul != std::string::npos) {
    const int line = 1 + static_cast<int>(std::count(text.data(), text.data() + nul, '\n'));
    throw InputError(formatted("{}:{}: a NUL byte; the file is binary or damaged", file, line),
                     {.file = file, .line = line});
  }
  return text;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view spaces = " \t\r\n\f\v\0"sv;
  const std::size_t first = text.find_first_not_of(spaces);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(spaces) + 1 - first);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find(separator);
    parts.push_back(text.substr(0, end));
  }
  return parts;
}

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (std::size_t at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

std::string_view between(std::string_view text, std::string_view before, std::string_view after) {
  const std::size_t start = text.find(before);
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + before.size());
  const std::size_t end = text.find(after);
  return end == std::string_view::npos ? std::string_view() : text.substr(0, end);
}

int leading_number(std::string_view text) {
  int number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

std::string_view line_of(std::string_view text, int number) {
  if (number < 1) return {};
  while (--number > 0) {
    const std::size_t end = text.find('\n');
    if (end == std::string_view::npos) return {};
    text.remove_prefix(end + 1);
  }
  return text.substr(0, text.find('\n'));
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> older(to.size() + 1), previous(older), current(older);
  std::iota(current.begin(), current.end(), 0);
  for (std::size_t i = 1; i <= from.size(); ++i) {
    older.swap(previous);
    previous.swap(current);
    current[0] = i;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      const std::size_t change = from[i - 1] == to[j - 1] ? 0 : 1;
      current[j] = std::min({previous[j] + 1, current[j - 1] + 1, previous[j - 1] + change});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
        current[j] = std::min(current[j], older[j - 2] + 1);
      }
    }
  }
  return current.back();
}

std::string counted(std::size_t count, std::string_view noun) {
  return formatted("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace cukiln
