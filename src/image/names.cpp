#include "image/names.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "support/demangle.hpp"
#include "support/text.hpp"

namespace cukiln::image {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

int nesting_change(char c) {
  return contains("<([{", {&c, 1}) ? 1 : contains(">)]}", {&c, 1}) ? -1 : 0;
}

/// The position of the bracket that the last character closes.
std::size_t matching_opener(std::string_view text) {
  int depth = 0;
  for (std::size_t i = text.size(); i-- > 0;) {
    depth += nesting_change(text[i]);
    if (depth == 0) return i;
  }
  return nowhere;
}

std::vector<std::string_view> name_tokens(std::string_view text) {
  std::vector<std::string_view> tokens;
  for (std::size_t i = 0, end = 0; i < text.size(); i = end) {
    end = i + 1;
    while (is_word_character(text[i]) && end < text.size() && is_word_character(text[end])) ++end;
    if (!trimmed(text.substr(i, 1)).empty()) tokens.push_back(text.substr(i, end - i));
  }
  return tokens;
}

/// The words of one built-in integer type, in any order.
struct IntegerWords {
  bool any = false, is_unsigned = false, is_signed = false;
  std::string_view width = "int";
  bool is_long_long = false;

  bool take(std::string_view word) {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 12> typedefs{
        {{"int8_t", "char"},
         {"int16_t", "short"},
         {"int32_t", "int"},
         {"int64_t", "long"},
         {"int_least64_t", "long"},
         {"int_fast64_t", "long"},
         {"intmax_t", "long"},
         {"ssize_t", "long"},
         {"intptr_t", "long"},
         {"ptrdiff_t", "long"},
         {"size_t", "long"},
         {"nsigned", "int"}}};
    const bool has_u = word.starts_with('u');
    const auto* const known = std::ranges::find(typedefs, word.substr(has_u ? 1 : 0),
                                                [](const auto& pair) { return pair.first; });
    if (known != typedefs.end()) {
      if (known->second != "int") width = known->second;
      (has_u || word == "size_t" ? is_unsigned : is_signed) = true;
    } else if (word == "char" || word == "short" || word == "long") {
      is_long_long = std::exchange(width, word) == "long";
    } else if (word == "signed") {
      is_signed = true;
    } else if (word != "int") {
      return false;
    }
    return any = true;
  }

  std::string spelling(LongLong long_long) const {
    const char* sign = is_unsigned ? "unsigned_" : is_signed && width == "char" ? "signed_" : "";
    const bool is_longer = is_long_long && long_long == LongLong::distinct;
    return sign + std::string(width) + (is_longer ? "_long " : " ");
  }
};

}  // namespace

std::vector<std::string> split_list(std::string_view text) {
  std::vector<std::string> items;
  if (trimmed(text).empty()) return items;
  int depth = 0;
  std::size_t start = 0;
  for (std::size_t i = 0; i <= text.size(); ++i) {
    if (i < text.size()) depth += nesting_change(text[i]);
    if (i < text.size() && (depth != 0 || text[i] != ',')) continue;
    items.emplace_back(trimmed(text.substr(start, i - start)));
    start = i + 1;
  }
  return items;
}

Declaration split_declaration(std::string_view text) {
  const std::string named = replaced(trimmed(text), "(anonymous namespace)::", "");
  text = named;
  Declaration declaration;
  if (const std::size_t open = text.ends_with(')') ? matching_opener(text) : nowhere;
      open != nowhere) {
    const std::string_view list = trimmed(text.substr(open + 1, text.size() - open - 2));
    declaration.parameters = split_list(list == "void" ? "" : list);
    text = trimmed(text.substr(0, open));
  }
  // A template's symbol includes its return type, which ends at the last space outside brackets.
  const std::string_view head = trimmed(without_template_arguments(text));
  int depth = 0;
  std::size_t start = 0;
  for (std::size_t i = 0; i < head.size(); ++i) {
    depth += nesting_change(head[i]);
    const bool is_break = head[i] == ' ' && i > 0 && head[i - 1] != ':' && head[i + 1] != ':';
    if (depth == 0 && is_break) start = i + 1;
  }
  text.remove_prefix(start);
  text.remove_prefix(std::min(text.find_first_not_of("&: "), text.size()));
  declaration.name = text;
  return declaration;
}

std::string_view without_template_arguments(std::string_view name) {
  return name.ends_with('>') ? name.substr(0, matching_opener(name)) : name;
}

std::string_view last_identifier(std::string_view name) {
  name = trimmed(without_template_arguments(name));
  return trimmed(name.substr(name.rfind(':') + 1));
}

std::string canonical_spelling(std::string_view text, LongLong long_long) {
  const std::string plain = replaced(replaced(text, "cuda::std::", ""), "std::", "");
  std::string result;
  IntegerWords integer;
  std::vector<bool> owes_const{false};  // Per open bracket: is a trailing `const` pending?
  const auto end_words = [&] {
    if (integer.any) result += std::exchange(integer, {}).spelling(long_long);
  };
  const auto end_type = [&] {
    end_words();
    if (owes_const.back()) result += "const ";
    owes_const.back() = false;
  };
  for (std::string_view token : name_tokens(plain)) {
    if (integer.take(token) || token == "struct" || token.starts_with("__restrict")) continue;
    if (token == "const") {
      owes_const.back() = true;
    } else if (is_word_character(token[0])) {
      end_words();
      if (is_digit(token[0])) token = token.substr(0, token.find_last_not_of("uUlL") + 1);
      result.append(token) += ' ';
    } else {
      if (token != ":" && token != "<") end_type();
      if (nesting_change(token[0]) > 0) owes_const.push_back(false);
      if (nesting_change(token[0]) < 0 && owes_const.size() > 1) owes_const.pop_back();
      result += token;
    }
  }
  end_type();
  return result;
}

std::string without_long_long(std::string_view symbol) {
  const std::string plain = demangle(symbol);
  std::string result;
  std::string_view previous;
  for (std::string_view token : name_tokens(plain)) {
    if (std::exchange(previous, token) == "long" && token == "long") continue;
    if (is_digit(token[0]) && token.ends_with("ll")) token.remove_suffix(1);
    result.append(token) += ' ';
  }
  return result;
}

}  // namespace cukiln::image
