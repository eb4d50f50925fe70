#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "image/unit.hpp"
#include "support/lazy.hpp"

namespace cukiln::image {

using Matches = std::vector<const Signature*>;

/// Looks up kernels by name, in time independent of the number of candidates. Keeps references to
/// the candidates and to the units, which supply the template instances.
class NameIndex {
 public:
  NameIndex(const std::vector<Signature>& candidates, const std::vector<SharedUnit>& units);

  const std::vector<Signature>& candidates() const { return candidates_; }

  /// The candidates that fit `name` best.
  Matches find(std::string_view name) const;

 private:
  /// Built lazily, for names that have no exact match.
  struct Spellings {
    Spellings(const std::vector<Signature>& candidates, const std::vector<SharedUnit>& units);

    std::unordered_map<std::string, Matches> by_ending;  // Keys: `a::b::f`, `b::f` and `f`.
    std::unordered_map<std::string, std::vector<const Instance*>> instances;
  };

  /// Built lazily, for mangled names that have no exact match.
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

/// Indexes variables as if they were kernels without parameters, so that NameIndex serves both.
/// `definers` supply the symbols, and `units` the template instances.
class VariableIndex {
 public:
  VariableIndex(const std::vector<SharedUnit>& definers, const std::vector<SharedUnit>& units);

  const NameIndex& names() const { return names_; }

 private:
  std::vector<Signature> variables_;
  NameIndex names_;
};

}  // namespace cukiln::image
