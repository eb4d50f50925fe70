#include "image/source_locations.hpp"

#include <algorithm>
#include <map>

#include "ptx/parse.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace cukiln::image {
namespace {

/// Takes `name:` off the front of `text`, if a number follows.
bool take_name(std::string_view& text, const std::string& name) {
  const bool is_there = text.starts_with(name + ':') && text.size() > name.size() + 1 &&
                        is_digit(text[name.size() + 1]);
  if (is_there) text.remove_prefix(name.size() + 1);
  return is_there;
}

class PlaceTranslator {
 public:
  PlaceTranslator(std::span<const SharedUnit> units, ErrorDetails& details)
      : units_(units), details_(details) {}

  std::string translate(std::string_view message) {
    for (const SharedUnit& unit : units_) {
      std::string_view rest = message;
      if (!take_name(rest, unit->name) && !take_name(rest, unit->ptx_name())) continue;
      const int line = leading_number(rest);
      // If several units have this name, the message could refer to any of them.
      const bool is_certain = std::ranges::count(units_, unit->name, &Unit::name) == 1;
      const ptx::SourceLine place =
          source_line_of(*unit, is_certain ? module_of(*unit) : none_, line);
      const bool is_in_ptx = place.file == unit->ptx_name();
      if (!std::exchange(has_first_, true)) {
        details_.file = place.file;
        details_.line = place.line;
        details_.column = is_in_ptx ? leading_number(rest.substr(rest.find(':') + 1)) : 0;
        if (is_certain) details_.source_line = is_in_ptx ? line_of(unit->ptx, line) : "";
      }
      if (is_in_ptx) return formatted("{}:{}", place.file, rest);
      rest.remove_prefix(std::min(rest.find(": "), rest.size()));
      return formatted("{}{} (on line {} of the generated PTX)", place.text(), rest, line);
    }
    return std::string(message);
  }

 private:
  const ptx::Module& module_of(const Unit& unit) {
    const auto [entry, is_new] = modules_.try_emplace(&unit);
    try {
      if (is_new && !unit.is_ptx_input) entry->second = ptx::parse_leniently(unit.ptx, unit.name);
    } catch (const BuildError&) {
      return none_;
    }
    return entry->second;
  }

  std::span<const SharedUnit> units_;
  ErrorDetails& details_;
  bool has_first_ = false;
  std::map<const Unit*, ptx::Module> modules_;
  const ptx::Module none_;
};

}  // namespace

ptx::SourceLine source_line_of(const Unit& unit, const ptx::Module& module, int line) {
  const bool may_have_source = !unit.is_ptx_input && !module.files.empty();
  const ptx::Function* function = may_have_source ? ptx::function_at(module, line) : nullptr;
  const auto source = function ? ptx::source_line_at(module, *function, line) : std::nullopt;
  return source.value_or(ptx::SourceLine{unit.ptx_name(), line});
}

BuildError with_source_locations(const BuildError& error, std::span<const SharedUnit> units) {
  ErrorDetails details = error.details();
  PlaceTranslator translator(units, details);
  std::vector<std::string> lines;
  for (const std::string_view line : split(error.what(), '\n')) {
    lines.push_back(translator.translate(line));
  }
  return BuildError(joined(lines, "\n"), std::move(details));
}

}  // namespace cukiln::image
