#include "image/debug_ptx.hpp"

#include <algorithm>
#include <utility>

#include "image/line_table.hpp"
#include "ptx/locations.hpp"
#include "support/text.hpp"

namespace cukiln::image {
namespace {

constexpr std::string_view text_section = ".nv_debug_ptx_txt";

/// The source lines of those lines of a unit's PTX that gave machine code.
using Origins = std::map<std::size_t, ptx::SourceLine>;

ptx::SourceLine own_line_of(const LineRow& innermost, const std::vector<LineRow>& rows) {
  constexpr std::size_t deepest = 256;
  std::vector<ptx::SourceLine> calls{{innermost.file, innermost.line}};
  for (std::size_t i = innermost.caller; i != 0 && calls.size() < deepest; i = rows[i - 1].caller) {
    calls.push_back({rows[i - 1].file, rows[i - 1].line});
  }
  return *ptx::own_line(calls);
}

/// By the name of the unit's section. One table maps addresses to PTX, and another to the source.
std::map<std::string, Origins> origins_in(const Elf& cubin) {
  std::map<std::string, Origins> units;
  LineTable sources = read_line_table(cubin, ".debug_line");
  for (const auto& [function, ptx_rows] : read_line_table(cubin, ".nv_debug_line_sass")) {
    const std::vector<LineRow>& rows = sources[function];
    std::size_t next = 0;
    for (const LineRow& ptx_row : ptx_rows) {
      while (next < rows.size() && rows[next].address <= ptx_row.address) ++next;
      if (next == 0) continue;
      Origins& origins = units[ptx_row.file.empty() ? std::string(text_section) : ptx_row.file];
      origins.try_emplace(ptx_row.line, own_line_of(rows[next - 1], rows));
    }
  }
  return units;
}

/// Whether a blank line after `line` is between two statements.
bool ends_statement(std::string_view line) {
  return line.ends_with(';') || line.ends_with(':') || line == "{" || line == "}";
}

/// Puts a `.loc` into the blank line before each run of statements, so no line's number changes.
/// A run that gave no machine code gets line 0, which stands for none.
std::string with_locations(std::string_view text, const Origins& origins) {
  const std::vector<std::string_view> lines = split(text, '\0');
  std::map<std::string, std::size_t> files;
  std::string result;
  std::string_view previous;
  std::ptrdiff_t depth = 0;
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    const bool is_before_run = line->empty() && line + 1 != lines.end() && !line[1].empty();
    if (is_before_run && depth > 0 && ends_statement(previous) && !origins.empty()) {
      const auto end_of_run = std::find(line + 1, lines.end(), "") - lines.begin();
      const auto origin = origins.upper_bound(line - lines.begin() + 1);
      const bool is_known =
          origin != origins.end() && std::cmp_less_equal(origin->first, end_of_run);
      const ptx::SourceLine& source = (is_known ? origin : origins.begin())->second;
      const std::size_t file = files.try_emplace(source.file, files.size() + 1).first->second;
      result += formatted(".loc {} {} 0", file, is_known ? source.line : 0);
    }
    result.append(*line).push_back('\n');
    depth += std::ranges::count(*line, '{') - std::ranges::count(*line, '}');
    if (!trimmed(*line).empty()) previous = trimmed(*line);
  }
  for (const auto& [name, number] : files) {
    result += formatted(".file {} \"{}\"\n", number,
                        replaced(replaced(name, "\\", "\\\\"), "\"", "\\\""));
  }
  return result;
}

}  // namespace

std::vector<std::string> debug_ptx_of(const Elf& cubin) {
  std::map<std::string, Origins> origins;
  try {
    origins = origins_in(cubin);
  } catch (const InputError&) {
    origins.clear();  // The PTX runs without its source lines.
  }
  std::vector<std::string> texts;
  for (const Elf::Section& section : cubin.sections()) {
    if (!section.name.starts_with(text_section)) continue;
    texts.push_back(with_locations(section.data.view(), origins[std::string(section.name)]));
  }
  return texts;
}

}  // namespace cukiln::image
