#pragma once

// The class that lowers a tape (a recorded trace) to PTX, through the builder.

#include <cukiln/builder.hpp>

#include <functional>
#include <initializer_list>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "trace/tape.hpp"

namespace cukiln::trace {

using builder::Operand;

/// The kernel that is being written.
struct Output {
  builder::Module module;
  builder::Function kernel;
  std::string_view name;
  int capability = 0;
  Site site{};
  std::map<std::string, Operand, std::less<>> declared{};  ///< Data and functions, by content.
  std::size_t variables = 0;

  /// A name that no other variable has.
  std::string new_name(std::string_view stem);
};

/// A register, with what it holds.
struct Typed {
  Operand reg;
  ScalarType type = ScalarType::none;
  Space space = Space::global;
};

/// The type of the register for a value. Shared addresses have 32 bits; bytes take 16.
ScalarType register_type(ScalarType type, Space space = Space::global);

/// Lowers one tape: the kernel's, or a library function's within it.
class Lowering {
 public:
  Lowering(Output& output, const Tape& tape, bool fuses);

  void lower_kernel();

 private:
  /// Traces a function of registers with the given types.
  using LibraryFunction = std::function<Id(std::span<const Id>)>;

  struct State {
    Operand reg;
    bool has_register = false;
    bool is_variable = false;  ///< Whether any node sets it again.
    unsigned reads = 0;
    unsigned defined_at = 0;  ///< By `clock_`.
    unsigned written_at = 0;
    NodeIndex original = 0;  ///< The register that it always copies; else its own index.
    std::optional<std::int64_t> constant{};  ///< Its value, if that is a constant integer.
    std::optional<Operand> variable{};
    /// For an integer computed from bools, and so 0 or 1: the equivalent predicate.
    std::optional<Operand> predicate{};
  };

  struct Loop {
    builder::Label next, done;
  };

  /// An operand that waits for its instruction.
  struct Pending {
    Operand operand;
    NodeIndex node = 0;
  };

  const Node& node(NodeIndex at) const { return tape_.nodes[at]; }
  Typed typed(NodeIndex at) { return {reg(at), node(at).type, node(at).space}; }
  Operand reg(NodeIndex at);
  Operand temporary(ScalarType type, Space space = Space::global) const;
  /// Adds an instruction whose mnemonic is these words between dots.
  void emit(std::initializer_list<std::string_view> words, std::initializer_list<Operand> operands,
            const std::optional<Operand>& guard = {}) const;
  void place(const builder::Label& label) const { output_.kernel.place(label); }
  void move(const Typed& to, const Operand& from) const;
  void note_write(NodeIndex at) { states_[at].written_at = ++clock_; }
  void call_library(const Typed& result, std::span<const Typed> arguments,
                    const LibraryFunction& function);

  // These take the index of a node, and give that of the next one to lower.
  NodeIndex lower_block(NodeIndex at);
  NodeIndex lower_node(NodeIndex at);
  // `ahead` is a stack with, for each open branch, the label that follows it.
  NodeIndex begin_branch(NodeIndex at, std::vector<builder::Label>& ahead);
  NodeIndex end_branch(NodeIndex at, std::vector<builder::Label>& ahead);
  NodeIndex lower_while(NodeIndex at);
  NodeIndex lower_for(NodeIndex at);
  NodeIndex lower_iteration(NodeIndex at, const builder::Label& done, Site site);
  NodeIndex lower_loads(NodeIndex at);
  NodeIndex lower_stores(NodeIndex at);

  /// The index after the block's `end`, if `at` is that `end` or begins an empty `else`; else 0.
  NodeIndex past_end(NodeIndex at) const;
  void lower_jump(const Node& jump, const std::optional<Operand>& guard);

  void convert(const Typed& to, const Typed& from);
  void lower_convert(NodeIndex at);
  void lower_compute(NodeIndex at);
  /// The predicate that always equals the integer at `at`, if there is one.
  std::optional<Operand> predicate_in(NodeIndex at) const {
    return is_fixed(at) ? states_[at].predicate : std::nullopt;
  }
  void compute_predicate(NodeIndex at);
  bool lower_fused(NodeIndex at);
  bool is_fixed(NodeIndex at) const { return !states_[at].is_variable; }
  /// Sets `original` and `constant` for node `at`. Earlier nodes must be done already.
  void find_origin(NodeIndex at);
  /// The s32 node that the s64 at `at` sign-extends, if neither is ever reassigned; else 0.
  NodeIndex narrow_source(NodeIndex at) const;
  bool lower_narrowed(NodeIndex at);
  bool lower_division(NodeIndex at);
  void lower_keep_if(const Node& keep);
  void lower_global_index(NodeIndex at);

  void lower_parameter(NodeIndex at, std::size_t ordinal);
  void lower_allocate(NodeIndex at);
  /// Appends the terms of a sum of 64 bits, in order, through `depth` levels of additions.
  void collect_terms(NodeIndex sum, int depth, std::vector<NodeIndex>& terms) const;
  void lower_advance(NodeIndex at);
  Operand advanced(const Typed& pointer, NodeIndex index, std::int64_t stride);
  std::size_t vector_length(NodeIndex at) const;
  Operand address(const Node& access);
  void load(const Typed& to, Space space, const Operand& from);
  /// A register with the address of these bytes, in global memory.
  Operand data(std::string_view bytes);

  void lower_operand(NodeIndex at);
  void lower_instruction(const Node& instruction);
  bool append_with_predicates(const detail::Mnemonic& mnemonic, std::span<const Pending> given);
  void lower_print(const Node& print);
  void lower_assertion(const Node& assertion);
  void lower_call(NodeIndex at);
  Operand runtime_function(std::string_view name,
                           const std::vector<builder::Declaration>& parameters,
                           const builder::Declaration& result = {});

  Output& output_;
  const Tape& tape_;
  bool fuses_;
  std::vector<State> states_;
  std::vector<Loop> loops_;
  std::vector<Pending> pending_;
  unsigned clock_ = 0;
  unsigned loop_began_at_ = 0;
};

/// A number's bits as a literal for its register.
Operand literal(ScalarType type, std::uint64_t bits);

std::string parameter_name(std::size_t ordinal);

}  // namespace cukiln::trace
