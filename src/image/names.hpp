#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cukiln::image {

/// The parts of a function declaration, as written by a demangler or a user.
struct Declaration {
  std::string name;  ///< With its scope and template arguments.
  std::optional<std::vector<std::string>> parameters;
};

/// Splits `void a::b<3>(int, float*)`; the return type and the parameters may be missing.
Declaration split_declaration(std::string_view text);

/// Splits at the commas that no bracket encloses.
std::vector<std::string> split_list(std::string_view text);

/// `a::b` for `a::b<3>`.
std::string_view without_template_arguments(std::string_view name);

/// `b` for `a::b<3>`.
std::string_view last_identifier(std::string_view name);

/// Whether `long long` differs from `long`. `int64_t` can be either, by compiler and release.
enum class LongLong { as_long, distinct };

/// Normalises the spellings that C++ allows: `f<const unsigned, 8u>` and `f<unsigned int const, 8>`
/// give the same result. For comparison only, not for display.
std::string canonical_spelling(std::string_view text, LongLong long_long = LongLong::as_long);

/// A key that is equal for two mangled names iff they differ at most in `long` versus `long long`.
std::string without_long_long(std::string_view symbol);

}  // namespace cukiln::image
