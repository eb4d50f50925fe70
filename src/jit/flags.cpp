#include <cukiln/error.hpp>

#include <algorithm>
#include <array>
#include <iomanip>
#include <sstream>

#include "jit/settings.hpp"
#include "support/format.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace cukiln::jit {
namespace {

/// One flag as the user gave it.
struct GivenFlag {
  std::string_view name;  ///< nvcc's short name.
  std::string_view value;
  const Target& target;
  Settings& settings;

  [[noreturn]] void refuse(std::string_view why) const {
    throw ArgumentError(formatted("the flag -{}={} is refused: {}", name, value, why));
  }
};

void ignore_flag(const GivenFlag&) {}

void pass_flag(const GivenFlag& flag) {
  const char* equals = flag.value.empty() ? "" : "=";
  flag.settings.compiler_flags.push_back(formatted("-{}{}{}", flag.name, equals, flag.value));
}

void pass_boolean(const GivenFlag& flag) {
  const bool is_on = flag.value == "true" || flag.value == "1";
  if (!is_on && flag.value != "false" && flag.value != "0") flag.refuse("write true or false");
  flag.settings.compiler_flags.push_back(formatted("-{}={}", flag.name, is_on));
}

void define_macro(const GivenFlag& flag) {
  const std::size_t equals = flag.value.find('=');
  const std::string_view value =
      equals == std::string_view::npos ? "1" : flag.value.substr(equals + 1);
  flag.settings.macros.push_back({std::string(flag.value.substr(0, equals)), std::string(value)});
}

void set_standard(const GivenFlag& flag) {
  const std::string standard = replaced(flag.value, "gnu++", "c++");
  constexpr std::array known{"c++11", "c++14", "c++17", "c++20", "c++23"};
  if (std::ranges::count(known, standard) == 0)
    flag.refuse("write c++11, c++14, c++17, c++20 or c++23");
  flag.settings.standard = standard;
}

void set_ptxas_flags(const GivenFlag& flag) {
  Assembly& assembly = flag.settings.assembly;
  const std::string list = replaced(flag.value, " -", ",-");
  for (const std::string_view one : split(list, ',')) {
    if (one == "-v" || one == "--verbose") {
      assembly.verbose = true;
    } else if (one.size() == 3 && one.starts_with("-O") && is_digit(one[2])) {
      assembly.optimization = leading_number(one.substr(2));
    } else {
      assembly.ptxas_flags.emplace_back(one);
    }
  }
}

void set_front_end_flag(const GivenFlag& flag) {
  constexpr std::string_view suppress = "--diag_suppress=";
  if (flag.value == "--display_error_number") return;
  if (!flag.value.starts_with(suppress)) flag.refuse("only --diag_suppress=N is translated");
  pass_flag({"diag-suppress", flag.value.substr(suppress.size()), flag.target, flag.settings});
}

/// Accepts -arch and -gencode unless they are invalid or newer than the build's target.
void check_architecture(const GivenFlag& flag) {
  if (flag.target.is_cpu() || flag.value == "native" || flag.value.starts_with("all")) return;
  const int capability = leading_number(flag.value.substr(flag.value.find('_') + 1));
  if (capability == 0 || capability > flag.target.capability()) {
    flag.refuse(formatted("the build's target is {}", flag.target.name()));
  }
}

struct KnownFlag {
  std::string_view name, long_name;
  bool takes_value;
  void (*apply)(const GivenFlag&);
};

using Given = const GivenFlag&;

// clang-format off
constexpr auto known_flags = std::to_array<KnownFlag>({
    {"D", "define-macro", true, define_macro},
    {"U", "undefine-macro", true, [](Given f) { f.settings.macros.push_back({std::string(f.value), {}}); }},
    {"I", "include-path", true, [](Given f) { f.settings.include_folders.emplace_back(f.value); }},
    {"isystem", "system-include", true, [](Given f) { f.settings.include_folders.emplace_back(f.value); }},
    {"include", "pre-include", true, [](Given f) { f.settings.pre_includes.emplace_back(f.value); }},
    {"std", "std", true, set_standard},
    {"G", "device-debug", false, [](Given f) { f.settings.assembly.debug = true; }},
    {"lineinfo", "generate-line-info", false, [](Given f) { f.settings.assembly.line_info = true; }},
    {"res-usage", "resource-usage", false, [](Given f) { f.settings.assembly.verbose = true; }},
    {"maxrregcount", "maxrregcount", true, [](Given f) { f.settings.assembly.max_registers = leading_number(f.value); }},
    {"Xptxas", "ptxas-options", true, set_ptxas_flags},
    {"Xcudafe", "cudafe-options", true, set_front_end_flag},
    {"dlto", "dlink-time-opt", false, [](Given f) { f.settings.lto = true; }},
    {"dc", "device-c", false, [](Given f) { f.settings.separate = true; }},
    {"rdc", "relocatable-device-code", true, [](Given f) { f.settings.separate = f.value == "true" || f.value == "1"; }},
    {"arch", "gpu-architecture", true, check_architecture},
    {"gencode", "generate-code", true, check_architecture},

    {"use_fast_math", "use_fast_math", false, pass_flag},
    {"ftz", "ftz", true, pass_boolean},
    {"fmad", "fmad", true, pass_boolean},
    {"prec-div", "prec-div", true, pass_boolean},
    {"prec-sqrt", "prec-sqrt", true, pass_boolean},
    {"restrict", "restrict", false, pass_flag},
    {"extra-device-vectorization", "extra-device-vectorization", false, pass_flag},
    {"Ofc", "Ofast-compile", true, pass_flag},
    {"w", "disable-warnings", false, pass_flag},
    {"diag-suppress", "diag-suppress", true, pass_flag},
    {"diag-warn", "diag-warn", true, pass_flag},
    {"diag-error", "diag-error", true, pass_flag},

    // These concern host code, or ask for what cukiln always does.
    {"O", "optimize", true, ignore_flag},
    {"g", "debug", false, ignore_flag},
    {"m64", "m64", false, ignore_flag},
    {"Xcompiler", "compiler-options", true, ignore_flag},
    {"expt-relaxed-constexpr", "expt-relaxed-constexpr", false, ignore_flag},
    {"extended-lambda", "extended-lambda", false, ignore_flag},
    {"expt-extended-lambda", "expt-extended-lambda", false, ignore_flag},
    {"default-device", "device-as-default-execution-space", false, ignore_flag},
    {"device-int128", "device-int128", false, ignore_flag},
    {"Wno-deprecated-gpu-targets", "Wno-deprecated-gpu-targets", false, ignore_flag},
    {"lcudadevrt", "lcudadevrt", false, ignore_flag},
});
// clang-format on

/// Finds the flag that `word` begins with, and leaves its value, if it has one, in `word`.
const KnownFlag* take_flag(std::string_view& word) {
  if (!word.starts_with('-')) return nullptr;
  const std::string_view body = word.substr(word.starts_with("--") ? 2 : 1);
  const std::string_view name = body.substr(0, body.find_first_of("= "));
  for (const KnownFlag& flag : known_flags) {
    if (name != flag.name && name != flag.long_name) continue;
    word = trimmed(body.substr(std::min(name.size() + 1, body.size())));
    return flag.takes_value || word.empty() ? &flag : nullptr;
  }
  // A one-letter flag needs no separator before its value.
  for (const KnownFlag& flag : known_flags) {
    if (flag.takes_value && flag.name.size() == 1 && word.substr(1).starts_with(flag.name)) {
      word.remove_prefix(2);
      return &flag;
    }
  }
  return nullptr;
}

}  // namespace

void apply_flags(const std::vector<std::string>& flags, const Target& target, Settings& settings) {
  for (std::size_t i = 0; i < flags.size(); ++i) {
    std::string_view value = trimmed(flags[i]);
    const KnownFlag* flag = take_flag(value);
    if (flag == nullptr) {
      throw ArgumentError(
          formatted("the flag '{}' has no meaning for device code compiled at run "
                    "time, or is not one that cukiln translates: leave it out",
                    flags[i]));
    }
    if (flag->takes_value && value.empty()) {
      if (i + 1 == flags.size()) {
        throw ArgumentError(formatted("the flag '{}' needs a value", flags[i]));
      }
      value = flags[++i];
    }
    flag->apply({flag->name, value, target, settings});
  }
}

void apply_flags_of_variable(const char* name, const Target& target, Settings& settings) {
  const std::optional<std::string> text = environment(name);
  if (!text) return;
  std::vector<std::string> words;
  std::istringstream stream(*text);
  for (std::string word; stream >> std::quoted(word);) words.push_back(word);
  for (std::size_t i = 0; i < words.size(); ++i) {
    std::string_view value = words[i];
    const KnownFlag* flag = take_flag(value);
    if (flag == nullptr) continue;
    if (flag->takes_value && value.empty() && i + 1 < words.size()) value = words[++i];
    constexpr std::array preprocessor{"D", "U", "I", "isystem", "include", "std"};
    const bool changes_meaning = flag->apply == pass_flag || flag->apply == pass_boolean ||
                                 std::ranges::count(preprocessor, flag->name) != 0;
    if (changes_meaning) flag->apply({flag->name, value, target, settings});
  }
}

}  // namespace cukiln::jit
