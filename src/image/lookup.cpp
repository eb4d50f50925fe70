#include "image/lookup.hpp"

#include <cukiln/error.hpp>

#include <algorithm>

#include "image/names.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace cukiln::image {
namespace {

/// The requested template instance that matches `name` in any spelling, or null.
const Instance* find_instance(const std::vector<SharedUnit>& units, std::string_view name) {
  if (!contains(name, "<")) return nullptr;
  const std::string wanted = canonical_spelling(name);
  for (const SharedUnit& unit : units) {
    for (const Instance& instance : unit->instances) {
      if (canonical_spelling(instance.expression) == wanted) return &instance;
    }
  }
  return nullptr;
}

class Search {
 public:
  Search(const Program& program, const NameIndex& index, bool for_kernel)
      : program_(program), index_(index), for_kernel_(for_kernel) {}

  const Signature& find(std::string_view name) const {
    const Matches matches = index_.find(name);
    if (matches.size() == 1) return *matches[0];
    if (matches.size() > 1) {
      throw NameError(formatted("'{}' is ambiguous in {}; name one of:{}", name,
                                input_names(program_), listed(matches)));
    }
    std::string message = formatted("{} has no {} '{}'", input_names(program_), noun(), name);
    const Instance* instance = find_instance(program_.units, name);
    if (instance != nullptr && instance->symbol.empty()) message += ": " + instance->problem;
    throw NameError(message + nearest(name) + template_advice(name));
  }

  const Signature& find_only() const {
    const Matches own = own_candidates();
    if (own.size() == 1) return *own[0];
    if (own.empty()) {
      throw NameError(formatted("{} has no kernel{}", input_names(program_), template_advice({})));
    }
    throw NameError(formatted("{} has {} kernels; name one of:{}", input_names(program_),
                              own.size(), listed(own)));
  }

 private:
  const char* noun() const { return for_kernel_ ? "kernel" : "variable"; }

  Matches own_candidates() const {
    Matches own;
    for (const Signature& candidate : index_.candidates()) {
      if (!is_from_toolkit(candidate.symbol)) own.push_back(&candidate);
    }
    return own;
  }

  std::string listed(const Matches& matches, std::size_t most = 20) const {
    std::string text;
    for (std::size_t i = 0; i < std::min(matches.size(), most); ++i) {
      text += "\n  " + (for_kernel_ ? to_string(*matches[i]) : matches[i]->name);
    }
    return matches.size() > most ? text + formatted("\n  and {} more", matches.size() - most)
                                 : text;
  }

  std::string nearest(std::string_view name) const {
    Matches own = own_candidates();
    if (own.empty()) return {};
    constexpr std::size_t compared = 64;
    const std::string wanted(last_identifier(split_declaration(name).name).substr(0, compared));
    std::ranges::stable_sort(own, {}, [&](const Signature* candidate) {
      return edit_distance(last_identifier(candidate->name).substr(0, compared), wanted);
    });
    return formatted("\nThe nearest {}s:{}", noun(), listed(own, 5));
  }

  /// Hints on instantiating the templates that `name` may mean, or all templates if it is empty.
  std::string template_advice(std::string_view name) const {
    const std::string wanted(last_identifier(split_declaration(name).name));
    std::string advice;
    for (const SharedUnit& unit : program_.units) {
      if (find_instance({unit}, name) != nullptr) continue;
      for (const std::string& known : unit->templates) {
        if (!name.empty() && edit_distance(last_identifier(known), wanted) > 2) continue;
        advice += formatted(
            "\n{0} is a template, which has no code until an instance is named: ask for one such "
            "as {0}<float> when building (Device::kernel, BuildOptions::instantiate, or -k)",
            known);
      }
    }
    return advice;
  }

  const Program& program_;
  const NameIndex& index_;
  bool for_kernel_;
};

}  // namespace

const Signature& find_kernel(const Program& program, std::string_view name) {
  const Search search(program, program.kernel_index.get(program.kernels, program.units), true);
  return name.empty() ? search.find_only() : search.find(name);
}

std::string find_variable(const Program& program, std::string_view name) {
  const VariableIndex& index = program.variable_index.get(program.definers, program.units);
  return Search(program, index.names(), false).find(name).symbol;
}

bool Offers::includes(std::string_view name) const {
  return !kernels_.get(units_[0]->kernels, units_).find(name).empty() ||
         !variables_.get(units_, units_).names().find(name).empty() ||
         std::ranges::any_of(units_[0]->instances, [&](const Instance& instance) {
           return instance.expression == name && !instance.symbol.empty();
         });
}

}  // namespace cukiln::image
