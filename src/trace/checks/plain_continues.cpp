// Finds a plain `continue` inside CK_IF. CK_IF is a host loop over its two branches, so `continue`
// only ends the branch. That leaves no mark on the trace, so this check parses the source file.

#include <cukiln/error.hpp>

#include <algorithm>
#include <map>
#include <set>

#include "support/files.hpp"
#include "support/format.hpp"
#include "support/text.hpp"
#include "trace/checks/checks.hpp"

namespace cukiln::trace {
namespace {

/// A C++ tokeniser that skips comments and directives. A literal is one token.
class Tokens {
 public:
  explicit Tokens(std::string_view text) : rest_(text) { take(); }

  /// Empty at the end.
  std::string_view next() const { return next_; }
  int line() const { return line_; }

  std::string_view take() {
    const std::string_view taken = next_;
    do {
      line_ += static_cast<int>(std::ranges::count(next_, '\n'));
      next_ = rest_.substr(0, length_of_first());
      rest_.remove_prefix(next_.size());
    } while (!next_.empty() && is_left_out(next_));
    return taken;
  }

  bool take(std::string_view expected) { return next_ == expected && !take().empty(); }
  void stop() { rest_ = next_ = {}; }

 private:
  static bool is_left_out(std::string_view token) {
    return trimmed(token).empty() || token[0] == '#' || token.starts_with("//") ||
           token.starts_with("/*");
  }

  std::size_t past(std::string_view ending, std::size_t from) const {
    return std::min(rest_.find(ending, from), rest_.size()) + ending.size();
  }

  /// Up to `ending` or the end of the line, unless a backslash stands before it.
  std::size_t past_unescaped(char ending) const {
    std::size_t at = 1;
    while (at < rest_.size() && rest_[at] != ending && rest_[at] != '\n') {
      at += rest_[at] != '\\' ? 1 : rest_.substr(at + 1).starts_with("\r\n") ? 3 : 2;
    }
    return at + 1;
  }

  std::size_t length_of_first() const {
    if (rest_.empty()) return 0;
    const char first = rest_[0];
    if (first == '#' || rest_.starts_with("//")) return past_unescaped('\n');
    if (rest_.starts_with("/*")) return past("*/", 2);
    if (first == '"' || first == '\'') return past_unescaped(first);
    if (!is_word_character(first)) return 1;
    const auto is_part = [&](char c) {
      return is_word_character(c) || (c == '\'' && is_digit(first));
    };
    const std::size_t length = std::ranges::find_if_not(rest_, is_part) - rest_.begin();
    if (!rest_.substr(length - 1).starts_with("R\"")) return length;
    return past(formatted("){}\"", between(rest_.substr(length), "\"", "(")), length);
  }

  std::string_view rest_, next_;
  int line_ = 1;
};

struct Continue {
  int line = 0;
  /// The lines of the innermost `CK_IF (…)` around it; 0 if there is none.
  int first_if_line = 0, last_if_line = 0;
  bool has_code_after = false;  ///< Between that `CK_IF` and the end of the loop's body.
};

/// Knows just enough of C++'s statements to pair each `continue` with its loop.
class ContinueFinder {
 public:
  explicit ContinueFinder(std::string_view text) : tokens_(text) {
    while (!tokens_.next().empty()) read_block();
  }

  /// The `continue`s that a `CK_IF` intercepts, so that they fail to skip the rest of the loop.
  std::vector<Continue> caught;

 private:
  static bool is_loop(std::string_view word) {
    return word == "for" || word == "while" || word == "do" || word == "CK_FOR" ||
           word == "CK_WHILE";
  }
  static bool is_branch(std::string_view word) {
    return word == "if" || word == "switch" || word == "CK_IF";
  }

  /// Reads a block whose opening brace is already consumed.
  void read_block() {
    for (std::size_t unmarked = open_.size(); !tokens_.next().empty() && !tokens_.take("}");) {
      if (tokens_.take(";")) continue;
      for (; unmarked < open_.size(); ++unmarked) {
        open_[unmarked].has_code_after |= open_[unmarked].first_if_line != 0;
      }
      read_statement();
    }
  }

  void read_statement() {
    constexpr int most_depth = 1000;
    if (++depth_ > most_depth) tokens_.stop();
    const int line = tokens_.line();
    if (tokens_.take("{")) {
      read_block();
    } else if (tokens_.take("continue")) {
      open_.push_back({line});
      tokens_.take(";");
    } else if (is_loop(tokens_.next())) {
      read_loop();
    } else if (is_branch(tokens_.next())) {
      read_branch();
    } else {
      read_plain_statement();
    }
    --depth_;
  }

  void read_loop() {
    const bool is_do = tokens_.take() == "do";
    if (!is_do) read_condition();
    const std::size_t first = open_.size();
    read_statement();
    for (; open_.size() > first; open_.pop_back()) {
      if (open_.back().has_code_after) caught.push_back(open_.back());
    }
    if (is_do && tokens_.take("while")) read_plain_statement();
  }

  void read_branch() {
    const int first_line = tokens_.line();
    const bool is_traced = tokens_.take() == "CK_IF";
    tokens_.take("constexpr");
    const int last_line = read_condition();
    std::size_t at = open_.size();
    read_statement();
    if (tokens_.take("else") || tokens_.take("CK_ELSE")) read_statement();
    for (; is_traced && at < open_.size(); ++at) {
      if (open_[at].first_if_line == 0) open_[at] = {open_[at].line, first_line, last_line};
    }
  }

  /// Gives the line of its closing parenthesis.
  int read_condition() {
    int line = 0, depth = 0;
    do {
      line = tokens_.line();
      depth += take_part();
    } while (depth > 0 && !tokens_.next().empty());
    return line;
  }

  /// Also a label or a definition, which ends where the next statement begins.
  void read_plain_statement() {
    for (int depth = 0; !tokens_.next().empty(); depth += take_part()) {
      const std::string_view next = tokens_.next();
      if (next == "}" || next == "continue" || is_loop(next) || is_branch(next)) return;
      if (depth <= 0 && tokens_.take(";")) return;
    }
  }

  /// Consumes a token, or a whole block in braces. Returns the change in parenthesis depth.
  int take_part() {
    if (tokens_.next() == "{") {
      read_statement();
      return 0;
    }
    const std::string_view token = tokens_.take();
    return token == "(" ? 1 : token == ")" ? -1 : 0;
  }

  Tokens tokens_;
  std::vector<Continue> open_;  // The `continue`s whose loop has not ended yet.
  int depth_ = 0;
};

std::vector<Continue> caught_continues(const std::string& file) try {
  if (!is_file(file)) return {};
  const std::string text = read_file(file, max_text_size);
  return contains(text, "continue") ? ContinueFinder(text).caught : std::vector<Continue>();
} catch (const InputError&) {
  return {};
}

}  // namespace

Mistakes find_plain_continues(const std::vector<TracedBlock>& blocks) {
  std::map<const char*, std::set<int>> branches;
  for (const TracedBlock& block : blocks) {
    if (block.op == Op::begin_if) branches[block.site.file].insert(block.site.line);
  }
  Mistakes mistakes;
  for (const auto& [file, lines] : branches) {
    for (const Continue& found : caught_continues(file)) {
      const auto line = lines.lower_bound(found.first_if_line);
      if (line == lines.end() || *line > found.last_if_line) continue;
      const Site branch{file, *line};
      mistakes.push_back(
          {branch, formatted("{}: a plain continue only ends its branch of the CK_IF at {}: write "
                             "CK_CONTINUE, or in a plain loop, put the rest in a CK_ELSE",
                             to_string({file, found.line}), to_string(branch))});
    }
  }
  return mistakes;
}

}  // namespace cukiln::trace
