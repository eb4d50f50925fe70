#include "jit/preprocess/hoisting.hpp"

#include <algorithm>
#include <array>
#include <mutex>
#include <unordered_set>

#include "jit/preprocess/standard_headers.hpp"
#include "jit/toolkit/toolkit.hpp"
#include "support/files.hpp"
#include "support/format.hpp"
#include "support/immortal.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace cukiln::jit {
namespace {

/// Whether the header takes much of a second to compile, as CUB, Thrust and most of libcu++ do.
bool is_heavy(std::string_view name) {
  constexpr std::array light{"cstdint", "climits", "cfloat", "cstddef",
                             "cassert", "version", "limits"};
  if (std::ranges::count(light, name.substr(name.rfind('/') + 1)) != 0) return false;
  if (is_heavy_stand_in(name)) return true;
  constexpr std::array heavy{"cub/", "thrust/", "cuda/", "cooperative_groups", "curand_kernel.h"};
  return std::ranges::any_of(heavy, [&](const char* prefix) { return name.starts_with(prefix); });
}

/// The macros that are tested or set by the toolkit headers passed to `add_header` so far.
class ToolkitMacros {
 public:
  void add_header(const std::string& name, std::string_view beside = {}) {
    const Header* stand_in = find_standard_header(name);
    std::optional<std::string> path = name;
    if (stand_in == nullptr) {
      const std::string near = path_within(beside, name);
      path = !beside.empty() && is_file(near) ? real_path(near) : toolkit().find_header(name);
    }
    if (!path || !files_.insert(*path).second) return;

    const std::string text = stand_in != nullptr ? stand_in->text : read_file(*path);
    for (const Directive& directive : scan_source(text).directives) {
      if (directive.tokens.empty()) continue;
      const std::string_view first = directive.tokens[0];
      if (directive.name == "include" && first.size() > 2) {
        const bool looks_beside = first[0] == '"' && stand_in == nullptr;
        const std::string operand(first.substr(1, first.size() - 2));
        if (looks_beside || spellings_.insert(operand).second) {
          add_header(operand, looks_beside ? folder_of(*path) : "");
        }
      } else if (contains(directive.name, "if")) {
        for (const std::string_view token : directive.tokens) words_.emplace(token);
      } else if (directive.name == "define" || directive.name == "undef") {
        words_.emplace(first);
      }
    }
  }

  bool has(std::string_view macro) const { return words_.contains(std::string(macro)); }

  std::mutex mutex;

 private:
  std::unordered_set<std::string> spellings_;
  std::unordered_set<std::string> files_;
  std::unordered_set<std::string> words_;
};

}  // namespace

bool is_for_built_in_header(const Macro& macro) {
  return macro.name.starts_with('_') || macro.name.starts_with("CUDA") || macro.name == "NDEBUG";
}

Hoisting plan_hoisting(const SourceTree& tree, const std::vector<Macro>& macros) {
  std::vector<std::string> headers;
  bool has_heavy = false;
  for (const std::string& name : tree.certain_includes) {
    // A missing header stays where it is, so that the error names the user's line.
    const std::optional<std::string> found = nvrtc_header_name(name);
    if (!found || std::ranges::count(headers, *found) != 0) continue;
    headers.push_back(*found);
    has_heavy |= is_heavy(name);
  }
  if (!has_heavy) return {.macros_first = macros};

  Hoisting hoisting;
  if (!macros.empty() || !tree.macros_before.empty()) {
    static const Immortal<ToolkitMacros> tested;
    const std::lock_guard lock(tested->mutex);
    tested->add_header(std::string(prelude_header));
    for (const std::string& name : headers) tested->add_header(name);
    if (std::ranges::any_of(tree.macros_before,
                            [](const auto& name) { return tested->has(name); })) {
      return {.macros_first = macros};
    }
    for (const Macro& macro : macros) {
      const bool goes_first = is_for_built_in_header(macro) || tested->has(macro.identifier());
      (goes_first ? hoisting.macros_first : hoisting.macros_after).push_back(macro);
    }
  }
  for (const std::string& name : headers) hoisting.includes += formatted("#include <{}>\n", name);
  return hoisting;
}

}  // namespace cukiln::jit
