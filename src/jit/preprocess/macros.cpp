#include "jit/preprocess/macros.hpp"

#include <algorithm>
#include <utility>

#include "support/format.hpp"

namespace cukiln::jit {

/// Expands with every combination of definitions. A step budget also stops recursive macros.
class MacroTable::Expansion {
 public:
  explicit Expansion(const MacroTable& table) : table_(table) {}

  bool is_complete() const { return budget_ > 0; }

  std::vector<Spellings> expand(const Spellings& words, int depth) {
    if (depth > 64 || words.size() > 256) budget_ = 0;
    if (--budget_ <= 0) return {};
    for (std::size_t at = 0; at < words.size(); ++at) {
      const auto found = table_.definitions_.find(words[at]);
      if (found == table_.definitions_.end()) continue;
      std::vector<Spellings> results;
      bool applies = false;
      for (const Definition& definition : found->second) {
        std::size_t end = at + 1;
        std::vector<Spellings> arguments;
        if (definition.parameters && !read_arguments(words, end, arguments)) continue;
        applies = true;
        for (const Spellings& body : substitute(definition, arguments, depth)) {
          Spellings next(words.begin(), words.begin() + static_cast<std::ptrdiff_t>(at));
          next.insert(next.end(), body.begin(), body.end());
          next.insert(next.end(), words.begin() + static_cast<std::ptrdiff_t>(end), words.end());
          std::ranges::move(expand(next, depth + 1), std::back_inserter(results));
        }
      }
      if (applies) return results;
    }
    return {words};
  }

 private:
  static bool read_arguments(const Spellings& words, std::size_t& end,
                             std::vector<Spellings>& arguments) {
    if (end == words.size() || words[end] != "(") return false;
    arguments.emplace_back();
    for (int depth = 1; ++end < words.size();) {
      depth += words[end] == "(" ? 1 : words[end] == ")" ? -1 : 0;
      if (depth == 0) return ++end != 0;
      if (depth == 1 && words[end] == ",") {
        arguments.emplace_back();
      } else {
        arguments.back().push_back(words[end]);
      }
    }
    return false;
  }

  std::vector<Spellings> substitute(const Definition& definition,
                                    const std::vector<Spellings>& arguments, int depth) {
    const Tokens& body = definition.body;
    const Tokens parameters = definition.parameters.value_or(Tokens());
    std::vector<Spellings> results{{}};
    for (std::size_t i = 0; i < body.size() && is_complete(); ++i) {
      if (body[i] == "#" || body[i] == "##") continue;
      if (body[i] == "__VA_ARGS__") budget_ = 0;
      const std::string_view before = i > 0 ? body[i - 1] : "";
      const bool is_pasted = before == "##" || (i + 1 < body.size() && body[i + 1] == "##");
      std::vector<Spellings> choices{{std::string(body[i])}};
      const std::size_t index = std::ranges::find(parameters, body[i]) - parameters.begin();
      if (index < std::min(parameters.size(), arguments.size())) {
        choices = before == "#" ? std::vector<Spellings>{{'"' + joined(arguments[index], "") + '"'}}
                  : is_pasted   ? std::vector<Spellings>{arguments[index]}
                                : expand(arguments[index], depth + 1);
      }
      results = append_each(results, choices, before == "##");
    }
    return results;
  }

  std::vector<Spellings> append_each(const std::vector<Spellings>& heads,
                                     const std::vector<Spellings>& tails, bool pastes) {
    std::vector<Spellings> results;
    for (const Spellings& head : heads) {
      for (const Spellings& tail : tails) {
        if (--budget_ <= 0) return {};
        Spellings& result = results.emplace_back(head);
        const bool joins = pastes && !head.empty() && !tail.empty();
        if (joins) result.back() += tail[0];
        if (joins && result.back().size() > 4096) budget_ = 0;
        result.insert(result.end(), tail.begin() + (joins ? 1 : 0), tail.end());
      }
    }
    return results;
  }

  const MacroTable& table_;
  int budget_ = 10'000;
};

void MacroTable::define(const Tokens& tokens) {
  if (tokens.empty()) return;
  Definition definition;
  auto body = tokens.begin() + 1;
  // A macro takes arguments only if the parenthesis touches its name.
  if (tokens.size() > 1 && tokens[1] == "(" &&
      tokens[1].data() == tokens[0].data() + tokens[0].size()) {
    definition.parameters.emplace();
    while (++body != tokens.end() && *body != ")") {
      if (*body != ",") definition.parameters->push_back(*body);
    }
    if (body != tokens.end()) ++body;
  }
  definition.body.assign(body, tokens.end());
  std::vector<Definition>& known = definitions_[tokens[0]];
  if (std::ranges::count(known, definition) == 0) known.push_back(std::move(definition));
}

std::optional<std::set<std::string>> MacroTable::header_names(const Tokens& operand) const {
  Expansion expansion(*this);
  std::set<std::string> names;
  for (const Spellings& words : expansion.expand({operand.begin(), operand.end()}, 0)) {
    const std::string name = joined(words, "");
    const bool is_quoted = name.starts_with('"') && name.ends_with('"');
    if (name.size() > 2 && (is_quoted || (name.starts_with('<') && name.ends_with('>')))) {
      names.insert(name);
    }
  }
  return expansion.is_complete() ? std::optional(names) : std::nullopt;
}

}  // namespace cukiln::jit
