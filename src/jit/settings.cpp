#include "jit/settings.hpp"

#include <cukiln/error.hpp>

#include <algorithm>

#include "support/format.hpp"
#include "support/text.hpp"

namespace cukiln::jit {
namespace {

template <class Options>
void apply_options(const Options& options, const Target& target, Settings& settings) {
  settings.instantiate.insert(settings.instantiate.end(), options.instantiate.begin(),
                              options.instantiate.end());
  for (const Define& define : options.defines) {
    settings.macros.push_back({define.name, define.value.text()});
  }
  // Later options are more specific, so their folders and headers are searched first.
  std::vector<std::string> outer = std::exchange(settings.include_folders, {});
  for (const Path& folder : options.include_folders) {
    settings.include_folders.push_back(folder.string());
  }
  settings.headers.insert(settings.headers.begin(), options.headers.begin(), options.headers.end());

  Assembly& assembly = settings.assembly;
  if (options.optimization) assembly.optimization = options.optimization;
  if (options.max_registers) assembly.max_registers = options.max_registers;
  assembly.debug = std::optional<bool>(options.debug).value_or(assembly.debug);
  assembly.line_info = std::optional<bool>(options.line_info).value_or(assembly.line_info);
  apply_flags(options.flags, target, settings);
  std::ranges::move(outer, std::back_inserter(settings.include_folders));
}

void check_range(const char* name, std::optional<int> value, int lowest, int highest) {
  if (value && (*value < lowest || *value > highest)) {
    throw ArgumentError(
        formatted("{} is {}, but must be from {} to {}", name, *value, lowest, highest));
  }
}

void check_macro(const Macro& macro) {
  const std::string_view name = macro.identifier();
  if (name.empty() || is_digit(name[0]) || !std::ranges::all_of(name, is_word_character)) {
    throw ArgumentError(formatted("'{}' is not a macro's name", macro.name));
  }
  const std::string whole = macro.name + macro.value.value_or("");
  if (whole.find_first_of(std::string_view("\n\r\0", 3)) != std::string::npos ||
      whole.ends_with('\\')) {
    throw ArgumentError(formatted("the macro {} must be defined on one line", name));
  }
}

/// Of several settings of one macro, the last counts.
void drop_overridden(std::vector<Macro>& macros) {
  std::vector<Macro> kept;
  for (Macro& macro : macros) {
    std::erase_if(kept,
                  [&](const Macro& other) { return other.identifier() == macro.identifier(); });
    kept.push_back(std::move(macro));
  }
  macros = std::move(kept);
}

}  // namespace

std::string Macro::as_directive() const {
  return formatted("#undef {}\n", identifier()) +
         (value ? formatted("#define {} {}\n", name, *value) : "");
}

std::vector<std::string> Assembly::flags() const {
  std::vector<std::string> result;
  if (optimization && !debug) result.push_back(formatted("-Xptxas=-O{}", *optimization));
  if (max_registers) result.push_back(formatted("-maxrregcount={}", *max_registers));
  if (line_info && !debug) result.emplace_back("-lineinfo");
  if (verbose) result.emplace_back("-Xptxas=-v");
  for (const std::string& flag : ptxas_flags) result.push_back("-Xptxas=" + flag);
  return result;
}

Hash Assembly::hash() const { return Hasher().add(flags(), debug).finish(); }

Settings make_settings(const BuildOptions& build, const std::vector<InputOptions>& input,
                       const Target& target) {
  Settings settings{.assembly = {.verbose = build.verbose}, .lto = build.lto};
  apply_flags_of_variable("NVCC_PREPEND_FLAGS", target, settings);
  apply_options(build, target, settings);
  for (const InputOptions& each : input) apply_options(each, target, settings);
  apply_flags_of_variable("NVCC_APPEND_FLAGS", target, settings);
  if (target.is_cpu()) settings.assembly.line_info = true;

  check_range("optimization", settings.assembly.optimization, 0, 3);
  check_range("max_registers", settings.assembly.max_registers, 16, 255);
  std::ranges::for_each(settings.macros, check_macro);
  drop_overridden(settings.macros);
  for (const std::string& name : settings.instantiate) {
    if (name.find_first_of(std::string_view("\n\r\0", 3)) != std::string::npos) {
      throw ArgumentError(formatted("the name '{}' must be on one line", name));
    }
  }
  std::erase(settings.instantiate, "");
  return settings;
}

}  // namespace cukiln::jit
