#include "image/parameters.hpp"

#include <algorithm>
#include <array>

#include "image/names.hpp"
#include "support/demangle.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace cukiln {
namespace {

using detail::NamedType;

/// Spelled as the demangler does. If two have the same kind and size, `to_string` uses the first.
constexpr std::array built_in_types{
    NamedType{"void", {}},
    NamedType{"bool", type_of<bool>},
    NamedType{"char", type_of<char>},
    NamedType{"signed char", type_of<signed char>},
    NamedType{"unsigned char", type_of<unsigned char>},
    NamedType{"short", type_of<short>},
    NamedType{"unsigned short", type_of<unsigned short>},
    NamedType{"int", type_of<int>},
    NamedType{"unsigned int", type_of<unsigned>},
    NamedType{"long long", type_of<long long>},
    NamedType{"unsigned long long", type_of<unsigned long long>},
    NamedType{"long", type_of<long>},
    NamedType{"unsigned long", type_of<unsigned long>},
    NamedType{"char8_t", type_of<char8_t>},
    NamedType{"char16_t", type_of<char16_t>},
    NamedType{"char32_t", type_of<char32_t>},
    NamedType{"wchar_t", type_of<wchar_t>},
    NamedType{"float", type_of<float>},
    NamedType{"double", type_of<double>},
    NamedType{"__half", type_of<Half>},
    NamedType{"__nv_bfloat16", type_of<BFloat16>},
};

bool remove_word(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text = trimmed(text.substr(0, text.size() - suffix.size()));
  return true;
}

/// Takes the qualifiers off the end, and returns whether `const` was one.
bool remove_qualifiers(std::string_view& text) {
  bool is_const = false;
  while (true) {
    if (remove_word(text, " const")) {
      is_const = true;
    } else if (!remove_word(text, " volatile") && !remove_word(text, " restrict")) {
      return is_const;
    }
  }
}

/// Any name other than a built-in or CUDA type gives a record of unknown size, even for an enum.
Type type_by_name(std::string_view name) {
  const auto* const found = std::ranges::find(built_in_types, name, &NamedType::name);
  if (found != built_in_types.end()) return found->type;
  if (name.ends_with('*') || name.ends_with('&')) return type_of<void*>;
  if (name.ends_with("std::byte") || name.ends_with("__4::byte")) return type_of<std::byte>;
  // A member of a template, such as Traits<float>::type, may be a typedef of anything.
  if (contains(name, ">::") || name.ends_with(')') || name.ends_with(']')) return {};
  return detail::cuda_record_type(name, 0, 0);
}

void apply_cpp_type(Parameter& parameter, std::string_view text) {
  remove_qualifiers(text);
  parameter.spelling = text;
  if (parameter.type.size == sizeof(void*) && (remove_word(text, "*") || remove_word(text, "&"))) {
    const char declarator = parameter.spelling.back();
    parameter.type = type_of<void*>;
    parameter.is_const = remove_qualifiers(text);
    parameter.element = type_by_name(text);
    if (parameter.is_const && parameter.element.kind != TypeKind::pointer) {
      parameter.spelling = formatted("const {}{}", text, declarator);
    }
  } else if (contains(text, "(*)") && !text.ends_with('>') && parameter.type.size == 8) {
    parameter.type = type_of<void*>;
  } else if (const Type type = type_by_name(text); type.size == parameter.type.size) {
    parameter.type = type;
  }
}

}  // namespace

void image::apply_cpp_types(Signature& signature, const std::vector<std::string>& types) {
  if (types.size() != signature.parameters.size()) return;
  for (std::size_t i = 0; i < types.size(); ++i) apply_cpp_type(signature.parameters[i], types[i]);
}

void image::describe_complex_numbers(Signature& signature) {
  for (Parameter& parameter : signature.parameters) {
    if (!contains(parameter.spelling, "complex<")) continue;
    const bool is_pointer = parameter.type.kind == TypeKind::pointer;
    Type& type = is_pointer ? parameter.element : parameter.type;
    std::string_view name = parameter.spelling;
    if (is_pointer && !remove_word(name, "*") && !remove_word(name, "&")) continue;
    remove_qualifiers(name);
    if (name.starts_with("const ")) name.remove_prefix(name.find(' ') + 1);
    if (!name.ends_with('>') || last_identifier(name) != "complex") continue;
    name.remove_prefix(without_template_arguments(name).size() + 1);
    const Type part = type_by_name(trimmed(name.substr(0, name.size() - 1)));
    const bool is_number = part.kind > TypeKind::boolean && part.kind <= TypeKind::bfloat16;
    if (is_number && part.components == 1 && (type.size == 0 || type.size == 2 * part.size)) {
      type = {part.kind, 2 * part.size, type.alignment, 2};
    }
  }
}

Signature image::make_signature(const std::string& symbol, std::vector<Parameter> parameters) {
  Signature signature{.name = symbol, .symbol = symbol, .parameters = std::move(parameters)};
  const std::string plain = demangle(symbol);
  if (plain == symbol) return signature;
  const Declaration declaration = split_declaration(plain);
  signature.name = declaration.name;
  if (declaration.parameters) apply_cpp_types(signature, *declaration.parameters);
  return signature;
}

std::string to_string(const Type& type) {
  for (const auto& [name, known] : detail::small_number_types) {
    if (detail::is_narrow(type.kind) && known.kind == type.kind && known.size == type.size)
      return std::string(name);
  }
  if (type.components > 1) {
    const Type each{type.kind, type.size / type.components};
    const std::string name = replaced(replaced(to_string(each), "unsigned ", "u"), "signed ", "");
    return formatted("{}{}", replaced(name, " ", ""), type.components);
  }
  for (const NamedType& known : built_in_types) {
    if (known.type.kind == type.kind && known.type.size == type.size)
      return std::string(known.name);
  }
  if (type.kind == TypeKind::pointer) return "a pointer";
  const bool is_integer = type.kind == TypeKind::integer;
  const char* what = type.kind == TypeKind::record ? "a struct"
                     : is_integer                  ? "an integer"
                                                   : "a value";
  return type.size == 0 ? what : formatted("{} of {}", what, counted(type.size, "byte"));
}

std::string to_string(const Signature& signature) {
  std::vector<std::string_view> spellings;
  spellings.reserve(signature.parameters.size());
  for (const Parameter& parameter : signature.parameters)
    spellings.emplace_back(parameter.spelling);
  return formatted("{}({})", signature.name, joined(spellings));
}

}  // namespace cukiln
