#include "jit/nvrtc_sources.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "jit/standard_headers.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace cukiln::jit {
namespace {

using Words = std::set<std::string_view>;

/// `__host__`, `__device__`, and the macros that stand for nothing else in any branch.
Words execution_spaces(const std::vector<Scan>& scans) {
  Words spaces{"__host__", "__device__"};
  Words others;
  for (const Scan& scan : scans) {
    for (const Directive& directive : scan.directives) {
      const Tokens& tokens = directive.tokens;
      if (directive.name != "define" || tokens.size() < 2) continue;
      const auto is_space = [&](std::string_view word) { return spaces.contains(word); };
      (std::all_of(tokens.begin() + 1, tokens.end(), is_space) ? spaces : others).insert(tokens[0]);
    }
  }
  std::erase_if(spaces, [&](std::string_view word) { return others.contains(word); });
  return spaces;
}

/// Finds `[…] __device__ (`, and `[…] (…) __device__ {`.
void blank_lambda_spaces(std::string_view text, const Words& spaces, Edits& edits) {
  Tokenizer tokenizer(text);
  std::string_view before;
  std::vector<bool>
      are_parameters;  // For each open parenthesis: whether it follows a capture list.
  bool is_in_head = false;
  for (std::string_view token; !(token = tokenizer.next()).empty();) {
    if (spaces.contains(token)) {
      if (is_in_head) edits.replace(token, std::string(token.size(), ' '));
      continue;
    }
    const bool was_in_head = std::exchange(is_in_head, token == "]" && before != "]");
    if (token == "(") are_parameters.push_back(was_in_head);
    if (token == ")" && !are_parameters.empty()) {
      is_in_head = are_parameters.back();
      are_parameters.pop_back();
    }
    before = token;
  }
}

std::string include_hiding(const std::vector<std::string_view>& macros, std::string_view header) {
  std::string hide, restore;
  for (const std::string_view line : macros) {
    const std::string_view name = macro_defined_by(line);
    hide += formatted("#ifdef {0}\n#undef {0}\n#define __cukiln_hid{0}\n#endif\n", name);
    restore += formatted(
        "#ifdef __cukiln_hid{0}\n#undef __cukiln_hid{0}\n#undef {0}\n{1}\n#endif\n", name, line);
  }
  return formatted("{}#include <{}>\n{}", hide, header, restore);
}

}  // namespace

std::vector<Header> nvrtc_sources(const SourceTree& tree,
                                  const std::vector<std::string_view>& platform_macros) {
  std::vector<Header> files;
  std::map<std::string, std::string, std::less<>> detours;
  for (const std::string& name : tree.outside_includes) {
    const std::optional<std::string> found = nvrtc_header_name(name);
    const Header* plain = find_standard_header(name);
    const bool is_direct =
        found == name || (plain != nullptr && plain->text.starts_with("#include"));
    if (!found || (is_direct && platform_macros.empty())) continue;
    // Without tracking, the name may be that of a user's header too.
    if (!tree.is_tracked && is_direct) continue;
    const std::string& detour = detours[name] = "cukiln/outside/" + name;
    files.push_back({detour, include_hiding(platform_macros, *found)});
  }

  std::vector<Scan> scans;
  scans.reserve(tree.files.size());
  for (const Header& file : tree.files) scans.push_back(scan_source(file.text));
  const Words spaces = execution_spaces(scans);
  for (std::size_t i = 0; i < scans.size(); ++i) {
    const Header& file = tree.files[i];
    Edits edits;
    blank_lambda_spaces(file.text, spaces, edits);
    for (const Directive& directive : scans[i].directives) {
      for (const std::string_view token : directive.tokens) {
        const bool may_be_header =
            token.size() > 2 && (token[0] == '<' || directive.name == "include");
        const auto detour =
            may_be_header ? detours.find(token.substr(1, token.size() - 2)) : detours.end();
        if (detour != detours.end()) edits.replace(token, '<' + detour->second + '>');
      }
    }
    files.push_back({file.name, edits.applied_to(file.text)});
  }
  return files;
}

}  // namespace cukiln::jit
