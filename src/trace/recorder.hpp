#pragma once

#include <cukiln/arguments.hpp>
#include <cukiln/lambda/kernels.hpp>

#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include "trace/tape.hpp"

namespace cukiln::trace {

/// How a retrace departs from the trace: it treats some of the `CK_` blocks as the device might.
struct Variation {
  std::size_t depth = 0;  ///< Of those blocks; 1 for the outermost.
  /// Whether a `CK_IF` takes only its first branch and a loop runs twice; or else a `CK_IF` takes
  /// only its second and a loop does not run.
  bool conditions_hold = false;
  std::size_t count = 0;  ///< How many blocks at that depth are varied, from the first.
};

/// Records one trace. Each thread reuses its recorder, so that later traces need not allocate.
class Recorder {
 public:
  /// The calling thread's recorder. Throws ArgumentError if the thread is not tracing.
  static Recorder& current() {
    if (active == nullptr) [[unlikely]]
      throw_not_tracing();
    return *active;
  }
  static inline constinit thread_local Recorder* active = nullptr;

  Tape tape;
  bool captures = false;  ///< Whether host values can become arguments.
  detail::HostNumbers host_numbers;
  bool keeps_location = false;
  /// The bits of each captured value, in the order of the parameters. A tensor map takes several.
  std::vector<std::uint64_t> arguments;
  /// The allocations of the captured buffers.
  std::vector<std::shared_ptr<runtime::Allocation>> allocations;
  /// The types of the parameters that the lambda declares.
  std::vector<detail::Argument> parameters;
  int rank = 0;                          ///< How many indices the `parallel_for` lambda takes.
  std::size_t dynamic_shared_bytes = 0;  ///< The least that a launch needs.
  detail::Tracer tracer;
  Variation variation;

  /// A pointer from the host. Only a buffer's has a size.
  struct Capture {
    NodeIndex index;
    std::uint64_t address;
    std::optional<std::size_t> bytes;
  };
  /// If not null, receives each captured pointer.
  std::vector<Capture>* captured = nullptr;

  /// What was traced before `unless_cached`.
  struct Prologue {
    /// If set, called when the prologue ends. Returns whether the body has to be traced.
    std::function<bool()> needs_body{};
    std::optional<std::size_t> length{};  ///< In nodes, once it has ended.
    std::size_t body_end = 0;
  };
  Prologue prologue;

  /// Becomes the thread's recorder, until `stop`.
  void start(bool with_captures);
  void stop() noexcept;
  /// Throws BuildError if the trace is not whole.
  void check_complete() const;

  /// Pointers to the arguments, as `cuLaunchKernel` takes them.
  void** argument_addresses();
  /// Sets the indices at which a grid begins. The arguments start with the extent in x, then the
  /// origin and the extent in y, and in z.
  void set_origin(std::size_t y, std::size_t z) {
    if (rank > 1) arguments[1] = y;
    if (rank > 2) arguments[3] = z;
  }

  [[gnu::always_inline]] NodeIndex add(Node node) {
    // Copying a node whole would wait for the stores of its fields, which takes longer than all
    // else.
    Node& added = tape.nodes.emplace_back();
    std::tie(added.op, added.type, added.space, added.detail, added.a, added.b, added.c,
             added.value) =
        std::tie(node.op, node.type, node.space, node.detail, node.a, node.b, node.c, node.value);
    block_of_.push_back(node.op == Op::parameter ? 0 : open_.back());
    return static_cast<NodeIndex>(tape.nodes.size() - 1);
  }
  /// Adds a node whose text is these words between dots.
  NodeIndex add_with_text(Node node, std::initializer_list<std::string_view> words);
  const Node& operator[](NodeIndex index) const { return tape.nodes[index]; }

  Id id(NodeIndex index) const { return Id{std::uint64_t{serial_} << 32 | index}; }
  /// Throws BuildError if the value has escaped its block or its kernel.
  NodeIndex index_of(Id id) const {
    const auto at = static_cast<NodeIndex>(id);
    if (id != this->id(at) || !blocks_[block_of_[at]].is_open) [[unlikely]]
      throw_escaped(id);
    return at;
  }

  /// The register that holds `term`, which may be a user's variable.
  NodeIndex operand(Term term);
  /// Likewise, converted if need be.
  NodeIndex operand(Term term, ScalarType type) {
    const NodeIndex found = operand(term);
    return (*this)[found].type == type ? found : copy(found, type);
  }
  /// The parameter that holds these 128 bytes.
  NodeIndex tensor_map(const void* bytes);
  NodeIndex copy(NodeIndex from, ScalarType type);
  NodeIndex constant(ScalarType type, std::uint64_t bits) {
    return add({.op = Op::constant, .type = type, .value = bits});
  }

  /// The bits of a value, as an unsigned integer of its size; and back.
  NodeIndex to_bits(NodeIndex value);
  NodeIndex from_bits(NodeIndex bits, ScalarType type, Space space = Space::global);

  void locate(Site site);
  /// Throws BuildError, naming the last line that is known.
  [[noreturn]] void fail(std::string_view problem) const;

  struct Block {
    Site site;
    bool is_loop = false;
    unsigned loops = 0;  ///< The loop nesting depth, counting this block.
    bool is_open = true;
    bool is_varied = false;
    NodeIndex body = 0;  ///< Where its first pass begins.
  };

  void open_block(bool is_loop, Site site);
  Block& innermost() { return blocks_[open_.back()]; }
  std::size_t depth() const { return open_.size() - 1; }
  Block close_block();
  void abandon_block() noexcept;
  /// Puts the nodes from `first` on into a block that has ended.
  void close_from(NodeIndex first);

  /// Whether the arguments exceed a kernel's limit. Deduplication then stops, to stay linear-time.
  bool has_too_many_arguments() const { return arguments.size() > most_argument_bytes; }

  struct Range {
    std::uint64_t begin, end;
  };
  /// The bytes of each buffer that a `parallel_for` has captured, once for each use.
  std::span<const Range> buffers() const { return buffers_; }
  void note_buffer(const Range& range) {
    if (rank != 0) buffers_.push_back(range);
  }

  /// The CUDA functions that the kernel calls, each once.
  std::span<const std::shared_ptr<const detail::Callee>> callees() const { return callees_; }
  /// Adds a call, which takes the operands that were added last.
  NodeIndex call(const std::shared_ptr<const detail::Callee>& callee);

 private:
  /// A reusable parameter: a pointer, or the nth host number of a `with_parameters` body.
  struct Shared {
    const void* body;
    std::size_t ordinal;
    std::uint64_t bits;
    NodeIndex parameter;
  };

  struct CapturedMap {
    std::size_t first_word;  // In `arguments`.
    NodeIndex parameter;
  };
  static constexpr std::size_t map_words = 16;

  NodeIndex add_parameter(Term term);

  [[noreturn]] static void throw_not_tracing();
  [[noreturn]] void throw_escaped(Id id) const;

  Recorder* outer_ = nullptr;
  std::uint32_t serial_ = 0;
  Site site_;
  std::optional<Site> abandoned_;
  std::vector<Block> blocks_;
  std::vector<std::uint32_t> open_;      // Indices into `blocks_`, outermost first.
  std::vector<std::uint32_t> block_of_;  // For each node.
  std::vector<Shared> shared_;
  std::vector<CapturedMap> maps_;
  std::vector<void*> addresses_;
  std::vector<Range> buffers_;
  std::vector<std::shared_ptr<const detail::Callee>> callees_;
};

}  // namespace cukiln::trace
