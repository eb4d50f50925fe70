#include "ptx/source.hpp"

#include <cukiln/error.hpp>

#include "support/format.hpp"

namespace cukiln::ptx {
namespace {

std::string_view line_of(std::string_view text, int line) {
  for (; line > 1; --line) {
    const std::size_t end = text.find('\n');
    if (end == std::string_view::npos) return {};
    text.remove_prefix(end + 1);
  }
  return text.substr(0, text.find_first_of("\r\n"));
}

}  // namespace

void Source::fail(Position position, std::string_view message) const {
  if (position.line == 0) {
    throw BuildError(formatted("{}: {}", file, message), {.file = std::string(file)});
  }
  throw BuildError(formatted("{}:{}:{}: {}", file, position.line, position.column, message),
                   {.file = std::string(file),
                    .line = position.line,
                    .column = position.column,
                    .source_line = std::string(quotes_line ? line_of(text, position.line) : "")});
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t longest = 200;
  std::string result = "'";
  for (const char c : text.substr(0, longest)) {
    if (c >= ' ' && c <= '~') {
      result += c;
    } else {
      result += formatted("\\x{:02x}", static_cast<unsigned char>(c));
    }
  }
  return result + (text.size() > longest ? "...'" : "'");
}

std::string version_text(int version) { return formatted("{}.{}", version / 10, version % 10); }

}  // namespace cukiln::ptx
