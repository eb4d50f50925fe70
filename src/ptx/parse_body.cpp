#include <cukiln/error.hpp>

#include <map>
#include <ranges>

#include "ptx/constant.hpp"
#include "ptx/parser.hpp"
#include "support/format.hpp"

namespace cukiln::ptx {
namespace {

/// Tracks a body's `.loc` directives, and adds the ones that instructions use to the function.
class LocationTracker {
 public:
  explicit LocationTracker(Function& function) : function_(function) {}

  void parse(Lexer& lexer) {
    Location location = read_place(lexer);
    if (lexer.accept(",")) {
      lexer.expect("function_name");
      const Token label = lexer.at(Token::Kind::dotted)
                              ? lexer.take()
                              : lexer.expect(Token::Kind::name, "a label in .debug_str");
      if (lexer.accept("+")) read_number(lexer, "an offset");
      location.function_name = lexer.text_since(label);
      lexer.expect(",");
      lexer.expect("inlined_at");
      // The caller is the latest `.loc` with that place. It may itself have been inlined.
      const Location caller = read_place(lexer);
      const auto found = latest_.find(key_of(caller));
      location.inlined_at = found != latest_.end() ? found->second : remember(caller);
    }
    current_ = remember(location);
  }

  static Location read_place(Lexer& lexer) {
    return {.file = static_cast<std::uint32_t>(read_number(lexer, "a file's number")),
            .line = static_cast<std::uint32_t>(read_number(lexer, "a line")),
            .column = static_cast<std::uint32_t>(read_number(lexer, "a column"))};
  }

  /// The current location, as an index into `Function::locations`.
  Index current() {
    std::vector<Index> unused;
    for (Index i = current_; i != no_index && seen_[i].index == no_index;
         i = seen_[i].location.inlined_at) {
      unused.push_back(i);
    }
    for (const Index i : std::views::reverse(unused)) {
      Location location = seen_[i].location;
      if (location.inlined_at != no_index) location.inlined_at = seen_[location.inlined_at].index;
      seen_[i].index = static_cast<Index>(function_.locations.size());
      function_.locations.push_back(std::move(location));
    }
    return current_ == no_index ? no_index : seen_[current_].index;
  }

 private:
  using LocationKey = std::array<std::uint32_t, 3>;

  struct Seen {
    Location location;       // Its `inlined_at` is an index into `seen_`.
    Index index = no_index;  // In `Function::locations`, once an instruction uses it.
  };

  static LocationKey key_of(const Location& location) {
    return {location.file, location.line, location.column};
  }

  Index remember(const Location& location) {
    const auto [entry, is_new] = known_.try_emplace(location, static_cast<Index>(seen_.size()));
    if (is_new) seen_.push_back({location});
    return latest_[key_of(location)] = entry->second;
  }

  Function& function_;
  std::vector<Seen> seen_;
  std::map<Location, Index> known_;
  std::map<LocationKey, Index> latest_;
  Index current_ = no_index;
};

class BodyParser {
 public:
  BodyParser(Parser& parser, Function& function)
      : parser_(parser), lexer_(parser.lexer), function_(function) {}

  void parse() {
    const Token open = lexer_.take();
    function_.has_body = true;
    function_.body_begin = open.position;
    open_scope(open);
    define_parameters();
    while (!scope_starts_.empty()) {
      if (lexer_.at(Token::Kind::end)) lexer_.fail(open, "the text ends before this '{' is closed");
      function_.body_end = lexer_.peek().position;
      parser_.declarations.notes_defects() ? parse_or_keep_statement() : parse_statement();
    }
  }

 private:
  using LabelUse = InstructionParser::LabelUse;

  void define_parameters() {
    for (Index i = 0; i < function_.variables.size(); ++i) {
      const Variable& parameter = function_.variables[i];
      parser_.names.define(parameter.name, parameter.position, {Operand::Kind::variable, i});
      if (parameter.space == Space::reg) instructions_.use_register(i, 0);
    }
  }

  void parse_or_keep_statement() {
    const Lexer start = lexer_;
    const std::size_t label_uses = label_uses_.size();
    try {
      parse_statement();
    } catch (const BuildError&) {
      if (start.at("{") || start.at("}")) throw;
      parser_.declarations.note_defect();
      lexer_ = start;
      label_uses_.resize(label_uses);
      keep_statement();
    }
  }

  /// Keeps a bad statement as text, up to its semicolon or, for a directive, the end of its line.
  void keep_statement() {
    const Token first = lexer_.peek();
    const bool is_directive = first.kind == Token::Kind::dotted;
    const bool ends_with_line = is_directive && !parser_.declarations.at_variable();
    do {
      if (lexer_.at("{")) {
        lexer_.skip_balanced();
      } else {
        lexer_.take();
      }
    } while (!lexer_.at(";") && !lexer_.at("}") && !lexer_.at(Token::Kind::end) &&
             (!ends_with_line || lexer_.peek().position.line == first.position.line));
    if (is_directive) lexer_.accept(";");
    const Operand text = keep_text(parser_, function_, lexer_.text_since(first));
    if (!is_directive) lexer_.accept(";");
    function_.append({.opcode = is_directive ? Opcode::directive : Opcode::unknown,
                      .location = locations_.current(),
                      .position = first.position},
                     {&text, 1});
  }

  void parse_statement() {
    const Token first = lexer_.peek();
    if (first.kind == Token::Kind::name) {
      lexer_.take();
      if (lexer_.accept(":")) return parse_labelled(first);
      parse_instruction(first, {}, first.position);
    } else if (lexer_.at("@")) {
      const Guard guard = instructions_.parse_guard();
      parse_instruction(lexer_.expect(Token::Kind::name, "an instruction"), guard, first.position);
    } else if (lexer_.accept(".loc")) {
      locations_.parse(lexer_);
    } else if (lexer_.accept(".loc_intermediate")) {
      LocationTracker::read_place(lexer_);  // Refers to a compiler's IR; ignored.
    } else if (lexer_.accept("{")) {
      open_scope(first);
      function_.append({.opcode = Opcode::open_scope, .position = first.position}, {});
    } else if (lexer_.accept("}")) {
      close_scope();
      if (scope_starts_.empty()) return;
      function_.append({.opcode = Opcode::close_scope, .position = first.position}, {});
    } else if (parser_.declarations.at_variable()) {
      parse_variables(parser_, Linkage::local, &function_);
    } else {
      parse_directive(first);
    }
  }

  void parse_instruction(const Token& opcode, Guard guard, Position position) {
    instructions_.parse(opcode,
                        {.guard = guard, .location = locations_.current(), .position = position},
                        label_uses_);
  }

  void parse_directive(const Token& first) {
    if (!lexer_.at(".pragma") && !lexer_.at(".target")) {
      if (lexer_.at(Token::Kind::dotted) && parser_.module.version > newest_version) {
        lexer_.fail(first, formatted("{} is not known here", in_quotes(first.text)));
      }
      lexer_.fail_expecting("an instruction, a label or a declaration");
    }
    function_.texts.push_back(parser_.declarations.read_directive());
    place(Opcode::directive, Operand::Kind::text, function_.texts.size() - 1, first);
  }

  /// A label names a place in the code, or the declaration that follows it.
  void parse_labelled(const Token& name) {
    if (lexer_.accept(".callprototype")) {
      function_.prototypes.push_back(parser_.declarations.read_prototype());
      function_.prototypes.back().name = name.text;
      lexer_.expect(";");
      define(Opcode::declare, Operand::Kind::prototype, function_.prototypes.size() - 1, name);
    } else if (lexer_.at(".branchtargets") || lexer_.at(".calltargets")) {
      parse_target_list(name);
      define(Opcode::declare, Operand::Kind::targets, function_.target_lists.size() - 1, name);
    } else {
      function_.labels.emplace_back(name.text);
      define(Opcode::label, Operand::Kind::label, function_.labels.size() - 1, name);
    }
  }

  void parse_target_list(const Token& name) {
    const auto list_index = static_cast<Index>(function_.target_lists.size());
    TargetList list{std::string(name.text), lexer_.take().text == ".calltargets"};
    do {
      const Token target = lexer_.expect(Token::Kind::name, "a name");
      if (list.is_for_calls) {
        list.targets.push_back(find_function(target));
        continue;
      }
      for (std::string& label : parse_label_names(target)) {
        label_uses_.push_back({std::move(label), target.position,
                               static_cast<Index>(list.targets.size()), list_index});
        list.targets.push_back(no_index);
      }
    } while (lexer_.accept(","));
    lexer_.expect(";");
    function_.target_lists.push_back(std::move(list));
  }

  std::vector<std::string> parse_label_names(const Token& stem) {
    if (!lexer_.accept("<")) return {std::string(stem.text)};
    const auto count = static_cast<std::uint32_t>(read_number(lexer_, "a count"));
    if (count == 0) lexer_.fail(stem, "this names no label");
    lexer_.expect(">");
    return parser_.names.numbered(stem.text, count, stem.position);
  }

  Index find_function(const Token& name) const {
    const auto meaning = parser_.names.find(name.text);
    if (!meaning || meaning->kind != Operand::Kind::function) {
      lexer_.fail(name, formatted("{} is not a declared function", in_quotes(name.text)));
    }
    return meaning->index;
  }

  void place(Opcode opcode, Operand::Kind kind, std::size_t index, const Token& token) {
    const Operand operand{.kind = kind, .index = static_cast<Index>(index)};
    function_.append({.opcode = opcode, .position = token.position}, {&operand, 1});
  }

  void define(Opcode opcode, Operand::Kind kind, std::size_t index, const Token& name) {
    parser_.names.define(name.text, name.position, {kind, static_cast<Index>(index)});
    place(opcode, kind, index, name);
  }

  void open_scope(const Token& brace) {
    parser_.names.open_scope(brace.position);
    scope_starts_.push_back(label_uses_.size());
  }

  /// Resolves the uses of this scope's labels, and leaves the others to the scope around it.
  void close_scope() {
    const auto first = label_uses_.begin() + static_cast<std::ptrdiff_t>(scope_starts_.back());
    label_uses_.erase(
        std::remove_if(first, label_uses_.end(), [&](const LabelUse& use) { return resolve(use); }),
        label_uses_.end());
    parser_.names.close_scope();
    scope_starts_.pop_back();
    if (!scope_starts_.empty()) return;
    for (const LabelUse& use : label_uses_) miss_label(use);
  }

  void miss_label(const LabelUse& use) {
    try {
      lexer_.source().fail(use.position, formatted("there is no label {}", in_quotes(use.name)));
    } catch (const BuildError&) {
      if (!parser_.declarations.notes_defects()) throw;
      parser_.declarations.note_defect();
      label_of(use) = static_cast<Index>(function_.labels.size());
      function_.labels.push_back(use.name);
    }
  }

  Index& label_of(const LabelUse& use) {
    return use.list == no_index ? function_.operands[use.place].index
                                : function_.target_lists[use.list].targets[use.place];
  }

  bool resolve(const LabelUse& use) {
    const auto meaning = parser_.names.find_in_innermost(use.name);
    if (!meaning || meaning->kind != Operand::Kind::label) return false;
    label_of(use) = meaning->index;
    return true;
  }

  Parser& parser_;
  Lexer& lexer_;
  Function& function_;
  InstructionParser instructions_{parser_, function_};
  LocationTracker locations_{function_};
  std::vector<LabelUse> label_uses_;
  std::vector<std::size_t> scope_starts_;  // In `label_uses_`, for each open scope.
};

}  // namespace

void parse_body(Parser& parser, Function& function) { BodyParser(parser, function).parse(); }

}  // namespace cukiln::ptx
