#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "image/unit.hpp"
#include "support/lazy.hpp"

namespace cukiln::image {

using Matches = std::vector<const Signature*>;

/// Finds what a name may mean, in a time that does not depend on the number of candidates. It keeps
/// a view of them, and of the units whose instances it knows.
class NameIndex {
 public:
  NameIndex(const std::vector<Signature>& candidates, const std::vector<SharedUnit>& units);

  const std::vector<Signature>& candidates() const { return candidates_; }

  /// The candidates that fit `name` best.
  Matches find(std::string_view name) const;

 private:
  /// Only a name that is not spelled exactly needs these.
  struct Spellings {
    Spellings(const std::vector<Signature>& candidates, const std::vector<SharedUnit>& units);

    std::unordered_map<std::string, Matches> by_ending;  // With each number of scopes.
    std::unordered_map<std::string, std::vector<const Instance*>> instances;
  };

  /// Only a symbol that is not there needs these.
  struct Manglings {
    explicit Manglings(const std::vector<Signature>& candidates);

    std::unordered_map<std::string, Matches> by_plain_name;
  };

  Matches find_exactly(std::string_view name) const;
  Matches find_by_spelling(std::string_view name) const;

  const std::vector<Signature>& candidates_;
  const std::vector<SharedUnit>& units_;
  std::unordered_map<std::string_view, Matches> exact_;             // By symbol and by name.
  std::unordered_map<std::string_view, std::string_view> symbols_;  // By an instance's expression.
  Lazy<Spellings> spellings_;
  Lazy<Manglings> manglings_;
};

/// The variables of some units in the form of kernels without parameters, so that one search serves
/// both. `definers` have the symbols, and `units` the instances.
class VariableIndex {
 public:
  VariableIndex(const std::vector<SharedUnit>& definers, const std::vector<SharedUnit>& units);

  const NameIndex& names() const { return names_; }

 private:
  std::vector<Signature> variables_;
  NameIndex names_;
};

}  // namespace cukiln::image
