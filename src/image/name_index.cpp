#include "image/name_index.hpp"

#include <algorithm>
#include <unordered_set>

#include "image/names.hpp"
#include "image/program.hpp"
#include "support/demangle.hpp"
#include "support/text.hpp"

namespace cukiln::image {
namespace {

/// How well a name fits. Only the best fits count, so `blur` is not ambiguous with `image::blur`.
enum class Fit { none, template_name, unqualified, exact };

template <class List, class Spelling>
std::string parameter_list(const List& parameters, Spelling spelling, LongLong long_long) {
  std::string list = "(";
  for (const auto& parameter : parameters) {
    list += canonical_spelling(std::invoke(spelling, parameter), long_long) + ',';
  }
  return list;
}

/// A name as the user gave it.
class Wanted {
 public:
  Wanted(std::string_view text, LongLong long_long)
      : long_long_(long_long),
        declaration_(split_declaration(text)),
        name_(spell(declaration_.name)) {
    if (declaration_.parameters) {
      parameters_ = parameter_list(*declaration_.parameters, std::identity(), long_long);
    }
  }

  std::string key() const { return name_ + parameters_; }
  std::string_view identifier() const { return last_identifier(declaration_.name); }

  Fit fit(const Signature& candidate) const {
    if (last_identifier(candidate.name) != identifier()) return Fit::none;
    if (declaration_.parameters &&
        parameters_ != parameter_list(candidate.parameters, &Parameter::spelling, long_long_)) {
      return Fit::none;
    }
    const std::string name = spell(candidate.name);
    if (name == name_) return Fit::exact;
    if (name.ends_with("::" + name_)) return Fit::unqualified;
    // An extern "C" kernel's symbol does not show its namespace.
    if (candidate.name == candidate.symbol && name_.ends_with("::" + name)) return Fit::unqualified;
    const std::string bare = "::" + spell(without_template_arguments(candidate.name));
    return bare.ends_with("::" + name_) ? Fit::template_name : Fit::none;
  }

  Matches best_of(const Matches& candidates) const {
    Matches matches;
    Fit best = Fit::template_name;
    for (const Signature* candidate : candidates) {
      const Fit its_fit = fit(*candidate);
      if (its_fit > best) matches.clear();
      if (its_fit >= best) matches.push_back(candidate);
      best = std::max(best, its_fit);
    }
    return matches;
  }

 private:
  std::string spell(std::string_view text) const { return canonical_spelling(text, long_long_); }

  LongLong long_long_;
  Declaration declaration_;
  std::string name_;
  std::string parameters_;
};

template <class Map, class Key>
typename Map::mapped_type value_or_none(const Map& map, const Key& key) {
  const auto found = map.find(key);
  return found == map.end() ? typename Map::mapped_type() : found->second;
}

/// The union of both lists, in the candidates' order.
Matches united(Matches matches, const Matches& more) {
  matches.insert(matches.end(), more.begin(), more.end());
  std::ranges::sort(matches);
  matches.erase(std::ranges::unique(matches).begin(), matches.end());
  return matches;
}

std::vector<Signature> variables_of(const std::vector<SharedUnit>& units) {
  std::vector<Signature> variables;
  std::unordered_set<std::string_view> seen;
  for (const SharedUnit& unit : units) {
    for (const Symbol& symbol : unit->symbols) {
      if (!is_users_variable(symbol) || symbol.binding == Symbol::Binding::undefined) continue;
      if (seen.insert(symbol.name).second || symbol.binding == Symbol::Binding::local) {
        variables.push_back({demangle(symbol.name), symbol.name});
      }
    }
  }
  return variables;
}

}  // namespace

NameIndex::NameIndex(const std::vector<Signature>& candidates, const std::vector<SharedUnit>& units)
    : candidates_(candidates), units_(units) {
  exact_.reserve(candidates.size());
  for (const Signature& candidate : candidates) {
    exact_[candidate.symbol].push_back(&candidate);
    if (candidate.name != candidate.symbol) exact_[candidate.name].push_back(&candidate);
  }
  for (const SharedUnit& unit : units) {
    for (const Instance& instance : unit->instances) {
      if (!instance.symbol.empty()) symbols_.emplace(instance.expression, instance.symbol);
    }
  }
}

NameIndex::Spellings::Spellings(const std::vector<Signature>& candidates,
                                const std::vector<SharedUnit>& units) {
  for (const Signature& candidate : candidates) {
    const std::string parameters =
        parameter_list(candidate.parameters, &Parameter::spelling, LongLong::as_long);
    const std::string_view bare = without_template_arguments(candidate.name);
    for (const std::string_view whole : {std::string_view(candidate.name), bare}) {
      const std::string name = "::" + canonical_spelling(whole);
      for (std::size_t at = 0; at != std::string::npos; at = name.find("::", at + 2)) {
        const std::string ending = name.substr(at + 2);
        // Skips a suffix that starts inside a template argument list.
        if (std::ranges::count(ending, '<') < std::ranges::count(ending, '>')) continue;
        by_ending[ending].push_back(&candidate);
        by_ending[ending + parameters].push_back(&candidate);
      }
      if (bare == candidate.name) break;
    }
  }
  for (const SharedUnit& unit : units) {
    for (const Instance& instance : unit->instances) {
      if (instance.symbol.empty()) continue;
      instances[canonical_spelling(instance.expression)].push_back(&instance);
    }
  }
}

NameIndex::Manglings::Manglings(const std::vector<Signature>& candidates) {
  for (const Signature& candidate : candidates) {
    by_plain_name[without_long_long(candidate.symbol)].push_back(&candidate);
  }
}

Matches NameIndex::find(std::string_view name) const {
  if (const auto instance = symbols_.find(name); instance != symbols_.end()) {
    if (Matches matches = find_exactly(instance->second); !matches.empty()) return matches;
  }
  if (Matches matches = find_exactly(name); !matches.empty()) return matches;
  if (!name.starts_with("_Z") && !name.starts_with("__nv_static_")) return find_by_spelling(name);
  return value_or_none(manglings_.get(candidates_).by_plain_name, without_long_long(name));
}

Matches NameIndex::find_exactly(std::string_view name) const {
  Matches matches = value_or_none(exact_, name);
  // An extern "C" kernel's symbol picks it out even among overloads.
  if (std::ranges::count(matches, name, &Signature::symbol) == 1) {
    std::erase_if(matches, [&](const Signature* match) { return match->symbol != name; });
  }
  return matches;
}

Matches NameIndex::find_by_spelling(std::string_view name) const {
  const Spellings& spellings = spellings_.get(candidates_, units_);
  const Wanted wanted(name, LongLong::as_long);
  const Matches matches = wanted.best_of(united(value_or_none(spellings.by_ending, wanted.key()),
                                                value_or_none(exact_, wanted.identifier())));
  // Also matches the instances that the compiler resolved, for typedefs and default arguments.
  Matches compiled;
  for (const Instance* instance : value_or_none(spellings.instances, canonical_spelling(name))) {
    compiled = united(std::move(compiled), find_exactly(instance->symbol));
  }
  if (Matches all = united(matches, compiled); all.size() > 1) {
    all = Wanted(name, LongLong::distinct).best_of(all);
    if (all.size() == 1) return all;
  }
  return compiled.empty() ? matches : compiled;
}

VariableIndex::VariableIndex(const std::vector<SharedUnit>& definers,
                             const std::vector<SharedUnit>& units)
    : variables_(variables_of(definers)), names_(variables_, units) {}

}  // namespace cukiln::image
