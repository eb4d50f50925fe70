#include <cukiln/error.hpp>

#include <algorithm>

#include "image/parameters.hpp"
#include "image/unit.hpp"
#include "ptx/interface.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace cukiln::image {
namespace {

using ptx::Interface;

bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }

/// ptxas rejects non-ASCII bytes even in comments, so they become `?` there and in strings.
void make_ascii(std::string& text, const std::string& file) {
  if (std::ranges::all_of(text, is_ascii)) return;
  std::string_view closer;  // What ends the comment or string that we are in.
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::string_view rest = std::string_view(text).substr(i);
    if (closer.empty()) {
      if (rest.starts_with("//") || rest.starts_with("/*")) closer = text[++i] == '/' ? "\n" : "*/";
      if (rest.starts_with('"')) closer = "\"";
      if (rest.starts_with("\xC2\xA0")) text[i] = text[i + 1] = ' ';  // A no-break space.
      if (is_ascii(text[i])) continue;
      const int line = 1 + static_cast<int>(std::count(text.data(), text.data() + i, '\n'));
      const std::string source_line(line_of(text, line));
      throw BuildError(formatted("{}:{}: a character that is not ASCII, outside any comment\n  {}",
                                 file, line, source_line),
                       {.file = file, .line = line, .source_line = source_line});
    }
    if (rest.starts_with(closer) || (closer == "\"" && text[i] == '\n')) {
      i += closer.size() - 1;
      closer = {};
    } else if (!is_ascii(text[i])) {
      text[i] = '?';
    }
  }
}

Symbol::Binding binding_of(Interface::Linkage linkage) {
  if (linkage == Interface::Linkage::local) return Symbol::Binding::local;
  return linkage == Interface::Linkage::weak ? Symbol::Binding::weak : Symbol::Binding::strong;
}

Parameter parameter_of(const Interface::Parameter& declared) {
  Parameter parameter{.type = {TypeKind::unknown, declared.size, declared.alignment},
                      .spelling = "." + declared.type};
  TypeKind& kind = parameter.type.kind;
  if (declared.is_array) {
    kind = TypeKind::record;
    parameter.spelling = formatted("a struct of {}", counted(declared.size, "byte"));
  } else if (declared.is_pointer) {
    kind = TypeKind::pointer;
    parameter.spelling += " .ptr";
  } else if (declared.type.starts_with('u') || declared.type.starts_with('s')) {
    kind = TypeKind::integer;  // Compilers declare `int` as .u32.
  } else if (declared.type == "bf16") {
    kind = TypeKind::bfloat16;
  } else if (declared.type == "f16" || declared.type == "f32" || declared.type == "f64") {
    kind = TypeKind::floating;
  }
  return parameter;
}

}  // namespace

void set_ptx(Unit& unit, std::string text) {
  make_ascii(text, unit.ptx_name());
  const Interface interface = ptx::read_interface(text, unit.ptx_name());
  const auto architecture = Architecture::parse(interface.target);
  if (!architecture) {
    throw BuildError(formatted("{}: its .target is '{}', where one such as sm_80 is expected",
                               unit.name, interface.target),
                     {.file = unit.name});
  }
  unit.ptx = std::move(text);
  unit.ptx_architecture = *architecture;
  unit.symbols.clear();
  unit.kernels.clear();

  const auto add = [&](const auto& declared, Symbol::Role role, bool is_defined) {
    if (!is_defined && !declared.is_referenced) return;
    unit.symbols.push_back(
        {declared.name, role,
         is_defined ? binding_of(declared.linkage) : Symbol::Binding::undefined});
  };
  for (const Interface::Function& function : interface.functions) {
    add(function, function.is_kernel ? Symbol::Role::kernel : Symbol::Role::function,
        function.is_defined);
    if (!function.is_kernel || !function.is_defined) continue;
    std::vector<Parameter> parameters;
    std::ranges::transform(function.parameters, std::back_inserter(parameters), parameter_of);
    unit.kernels.push_back(make_signature(function.name, std::move(parameters)));
    unit.kernels.back().required_block = function.required_block;
    unit.kernels.back().grid_cluster = function.grid_cluster;
  }
  for (const Interface::Variable& variable : interface.variables) {
    using enum Interface::Variable::Space;
    if (variable.space != global && variable.space != constant) continue;
    add(variable, Symbol::Role::variable, variable.linkage != Interface::Linkage::external);
  }
}

}  // namespace cukiln::image
