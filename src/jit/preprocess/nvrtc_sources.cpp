#include "jit/preprocess/nvrtc_sources.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "jit/preprocess/patched_headers.hpp"
#include "jit/preprocess/standard_headers.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace cukiln::jit {
namespace {

using NameSet = std::set<std::string_view>;

/// `words`, plus each macro whose non-empty definitions all satisfy `is_such`.
template <class Test>
NameSet with_macros(NameSet words, const std::vector<Scan>& scans, Test is_such) {
  NameSet others;
  for (const Scan& scan : scans) {
    for (const Directive& directive : scan.directives) {
      const Tokens& tokens = directive.tokens;
      if (directive.name != "define" || tokens.empty()) continue;
      const bool has_parameters = tokens.size() > 1 && tokens[1] == "(";
      const auto head_end = has_parameters ? std::ranges::find(tokens, ")") : tokens.begin();
      if (tokens.end() - head_end < 2) continue;
      (is_such(std::span(head_end + 1, tokens.end()), words) ? words : others).insert(tokens[0]);
    }
  }
  std::erase_if(words, [&](std::string_view word) {
    return others.contains(word) && !word.starts_with("__");
  });
  return words;
}

using Body = std::span<const std::string_view>;

bool is_execution_space(Body body, const NameSet& spaces) {
  return std::ranges::all_of(body, [&](std::string_view word) { return spaces.contains(word); });
}

bool is_attribute(Body body, const NameSet& attributes) {
  return attributes.contains(body[0]) || body[0] == "__declspec";
}

/// Reads the attributes that `token` begins, blanks them, and leaves the next token in `token`.
std::string take_attributes(Tokenizer& tokenizer, std::string_view& token,
                            const NameSet& attributes, Edits& edits) {
  std::string taken;
  for (int depth = 0; !token.empty(); token = tokenizer.next()) {
    if (token == "\n") continue;
    if (depth == 0 && !attributes.contains(token) && (token != "(" || taken.empty())) break;
    depth += token == "(" ? 1 : token == ")" ? -1 : 0;
    taken.append(is_word_character(token[0]) ? " " : "").append(token);
    edits.replace(token, std::string(token.size(), ' '));
  }
  return taken;
}

/// `struct S {…} __attribute__((packed))` becomes `struct __attribute__((packed)) S {…}`.
void move_type_attributes(std::string_view text, const NameSet& attributes, Edits& edits) {
  Tokenizer tokenizer(text);
  std::vector<std::string_view>
      keywords;  // For each open brace: its type's keyword, if it has one.
  std::string_view keyword;
  for (std::string_view token = tokenizer.next(); !token.empty();) {
    if (token == "struct" || token == "class" || token == "union" || token == "enum")
      keyword = token;
    if (token == "{") keywords.push_back(keyword);
    // `(` means a function, as after `template <class T>`; attributes before the name are rare.
    if (token == "{" || token == ";" || token == "=" || token == "(") keyword = {};
    const bool closes = token == "}" && !keywords.empty();
    const std::string_view closed = closes ? keywords.back() : "";
    if (closes) keywords.pop_back();
    token = tokenizer.next();
    if (closed.empty() || !attributes.contains(token)) continue;
    edits.replace(closed,
                  std::string(closed) + take_attributes(tokenizer, token, attributes, edits));
  }
}

/// Finds `[…] __device__ (`, and `[…] (…) __device__ {`.
void blank_lambda_spaces(std::string_view text, const NameSet& spaces, Edits& edits) {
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
  const NameSet spaces = with_macros({"__host__", "__device__"}, scans, is_execution_space);
  const NameSet attributes = with_macros({"__attribute__", "__align__"}, scans, is_attribute);
  for (std::size_t i = 0; i < scans.size(); ++i) {
    const Header& file = tree.files[i];
    Edits edits;
    blank_lambda_spaces(file.text, spaces, edits);
    move_type_attributes(file.text, attributes, edits);
    patch_eigen(file.text, edits);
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
