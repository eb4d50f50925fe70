#include "trace/lower.hpp"

#include <cukiln/error.hpp>
#include <cukiln/lambda/kernels.hpp>

#include <bit>

#include "ptx/builder/operand.hpp"
#include "support/format.hpp"
#include "support/text.hpp"
#include "trace/lowering.hpp"
#include "trace/recorder.hpp"

namespace cukiln::trace {
namespace {

builder::Scalar scalar_for(ScalarType type) {
  const ScalarType declared = type == ScalarType::none      ? ScalarType::b8
                              : is_half(type)               ? ScalarType::b16
                              : type == ScalarType::pointer ? ScalarType::u64
                                                            : type;
  return ptx::builder_type(declared);
}

/// With the block that the kernel's collectives need, so that a launch with another is refused.
LaunchBounds bounds_of(const Tape& tape, const TraceOptions& options) {
  const LaunchBounds& given = options.bounds;
  const std::size_t threads = tape.block_threads, most = given.max_threads_per_block;
  if (threads == 0) return given;
  if ((given.block.x != 0 && given.block != Dim3(threads)) || (most != 0 && most < threads)) {
    throw BuildError(formatted(
        "{}: its collectives are for a block of {} threads, which its launch bounds do not allow",
        options.name, threads));
  }
  return {.block = threads, .min_blocks_per_multiprocessor = given.min_blocks_per_multiprocessor};
}

builder::Function declare_kernel(const builder::Module& module, const Tape& tape,
                                 const TraceOptions& options) {
  std::vector<builder::Declaration> parameters;
  std::size_t bytes = 0;
  for (const Node& node : tape.nodes) {
    if (node.op != Op::parameter) continue;
    const bool is_struct = node.type == ScalarType::none;
    const std::size_t size = is_struct ? node.value : byte_size(node.type);
    const std::size_t alignment = is_struct ? std::size_t{1} << node.detail : size;
    bytes = (bytes + alignment - 1) / alignment * alignment + size;
    parameters.push_back(
        {.type = scalar_for(node.type == ScalarType::pred ? ScalarType::u8 : node.type),
         .count = is_struct ? size : 1,
         .alignment = is_struct ? alignment : 0});
  }
  if (bytes > most_argument_bytes) {
    throw BuildError(formatted(
        "{}: its {} arguments take {} bytes, but a kernel's can take {}. Each use of a host number "
        "is an argument: bake them in with ck::constant or ck::with_constants, or use a buffer",
        options.name, parameters.size(), bytes, most_argument_bytes));
  }
  std::vector<std::string> names(parameters.size());
  for (std::size_t i = 0; i < names.size(); ++i) parameters[i].name = names[i] = parameter_name(i);
  return module.kernel(options.name, parameters, bounds_of(tape, options), {});
}

/// Whether the node waits for the previous kernel, and another such wait is sure to come before
/// anything that could notice.
bool is_needless_wait(const Tape& tape, NodeIndex at) {
  constexpr std::string_view wait = "griddepcontrol.wait";
  if (tape.text_of(tape.nodes[at]) != wait) return false;
  int depth = 0;
  bool takes_address = false;
  for (const Node& node : std::span(tape.nodes).subspan(at + 1)) {
    depth += int{opens_block(node)} - int{node.op == Op::end};
    const bool leaves_block = depth < 0 || (depth == 0 && node.op == Op::begin_else);
    if (leaves_block || node.op == Op::jump || node.op == Op::call || node.op == Op::unchecked)
      return false;
    if (node.op == Op::load || node.op == Op::store || node.op == Op::operand) {
      // An instruction may also take an address, or a texture, as a number.
      const Node& operand = tape.nodes[node.a];
      takes_address |= operand.type == ScalarType::pointer ? operand.space == Space::global
                                                           : operand.type == ScalarType::u64;
      if (takes_address && node.op != Op::operand) return false;
    } else if (node.op == Op::instruction) {
      const std::string_view text = tape.text_of(node);
      if (text.starts_with("griddepcontrol")) return text == wait && depth == 0;
      const bool accesses_nothing = text.starts_with("cvta") || text.starts_with("prefetch");
      if (std::exchange(takes_address, false) && !accesses_nothing) return false;
    }
  }
  return false;
}

/// If `target` is empty, the module gets the lowest target that its code allows.
builder::Module lower_for(const Tape& tape, const TraceOptions& options, int capability,
                          std::string_view target) {
  const builder::Module module(formatted("{}.ptx", options.name),
                               {.target = target, .line_info = options.line_info});
  Output output{module, declare_kernel(module, tape, options), options.name, capability};
  Lowering(output, tape, options.fuse_multiply_add).lower_kernel();
  module.optimize();
  return module;
}

}  // namespace

builder::Module lower(const Tape& tape, const TraceOptions& options, int capability) {
  return lower_for(tape, options, capability, "");
}

void check_capability(const Tape& tape, const TraceOptions& options, std::string_view ptx,
                      int capability) {
  constexpr int lowest = 70;  // The first with today's memory model and warp instructions.
  if (capability < lowest) {
    throw BuildError(
        formatted("{}: lambdas and algorithms need compute capability 7.0, and this GPU has {}.{}: "
                  "use a newer "
                  "GPU or Device::cpu(), or write the kernel in CUDA C++",
                  options.name, capability / 10, capability % 10));
  }
  const int needed = leading_number(between(ptx, ".target sm_", "\n"));
  if (needed <= capability) return;
  std::string cause;
  try {
    lower_for(tape, options, capability, formatted("sm_{}", capability));
  } catch (const BuildError& error) {
    cause = formatted("\n{}", error.what());
  }
  throw BuildError(formatted(
      "{}: it needs compute capability {}.{}, and this GPU has {}.{}: use a newer GPU, or choose "
      "other code by device.info().capability{}",
      options.name, needed / 10, needed % 10, capability / 10, capability % 10, cause));
}

std::string parameter_name(std::size_t ordinal) { return formatted("_argument{}", ordinal); }

std::string Output::new_name(std::string_view stem) {
  return formatted("_{}{}", stem, variables++);
}

ScalarType register_type(ScalarType type, Space space) {
  if (type == ScalarType::pointer)
    return space == Space::shared ? ScalarType::u32 : ScalarType::u64;
  return type == ScalarType::s8 ? ScalarType::s16 : type == ScalarType::u8 ? ScalarType::u16 : type;
}

Operand literal(ScalarType type, std::uint64_t bits) {
  if (type == ScalarType::f32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  if (type == ScalarType::f64) return std::bit_cast<double>(bits);
  return extended(bits, type);
}

Lowering::Lowering(Output& output, const Tape& tape, bool fuses)
    : output_(output), tape_(tape), fuses_(fuses), states_(tape.nodes.size()) {
  for (const Node& each : tape.nodes) {
    if (each.op == Op::locate || each.op == Op::use) continue;
    for (const NodeIndex read : {each.a, each.b, each.c}) ++states_[read].reads;
    states_[each.a].is_variable |= sets_operand(each);
  }
  for (NodeIndex at = 0; at < tape.nodes.size(); ++at) find_origin(at);
}

void Lowering::lower_kernel() {
  std::size_t ordinal = 0;
  for (NodeIndex at = 0; at < tape_.nodes.size(); ++at) {
    if (node(at).op == Op::parameter) lower_parameter(at, ordinal++);
  }
  lower_block(0);
}

// Library functions are traced during lowering, so each is one node in the tape that launches hash.
void Lowering::call_library(const Typed& result, std::span<const Typed> arguments,
                            const LibraryFunction& function) {
  const detail::Recording recording(false);
  Recorder& recorder = Recorder::current();
  std::vector<Id> ids;
  for (const Typed& argument : arguments) {
    ids.push_back(recorder.id(recorder.add({.op = Op::nothing, .type = argument.type})));
  }
  const NodeIndex returned = recorder.index_of(function(ids));
  for (Node& each : recorder.tape.nodes) {
    if (each.op == Op::locate) each = {};  // Keep the caller's source line.
  }

  Lowering inner(output_, recorder.tape, false);
  for (std::size_t i = 0; i < ids.size(); ++i) {
    inner.move(inner.typed(recorder.index_of(ids[i])), arguments[i].reg);
  }
  inner.lower_block(0);
  move(result, inner.reg(returned));
}

Operand Lowering::reg(NodeIndex at) {
  State& state = states_[at];
  if (!std::exchange(state.has_register, true))
    state.reg = temporary(node(at).type, node(at).space);
  return state.reg;
}

Operand Lowering::temporary(ScalarType type, Space space) const {
  // Unsigned values get bit-typed registers, since they may also hold packed halves.
  const builder::Scalar scalar = scalar_for(register_type(type, space));
  return output_.kernel.new_register(scalar == builder::u16   ? builder::b16
                                     : scalar == builder::u32 ? builder::b32
                                     : scalar == builder::u64 ? builder::b64
                                                              : scalar);
}

void Lowering::emit(std::initializer_list<std::string_view> words,
                    std::initializer_list<Operand> operands,
                    const std::optional<Operand>& guard) const {
  std::string text;
  for (const std::string_view word : words) {
    if (!text.empty() && !word.empty()) text += '.';
    text += word;
  }
  const builder::Function& kernel = output_.kernel;
  (guard ? kernel.when(*guard) : kernel)
      .append(detail::Mnemonic(text, output_.site), std::span(operands.begin(), operands.size()));
}

void Lowering::move(const Typed& to, const Operand& from) const {
  const ScalarType type = register_type(to.type, to.space);
  emit({"mov", is_half(type) ? "b16" : name_of(type)}, {to.reg, from});
}

NodeIndex Lowering::lower_node(NodeIndex at) {
  const Node& it = node(at);
  states_[at].defined_at = ++clock_;
  switch (it.op) {
    case Op::locate: output_.site = tape_.site_in(it); break;
    case Op::constant: move(typed(at), literal(it.type, it.value)); break;
    case Op::convert: lower_convert(at); break;
    case Op::reinterpret: emit({"mov", bits_name_of(it.type)}, {reg(at), reg(it.a)}); break;
    case Op::pack:
      emit({"mov.b32"}, {reg(at), output_.kernel.vector({reg(it.a), reg(it.b)})});
      break;
    case Op::compute: lower_compute(at); break;
    case Op::special: move(typed(at), builder::special(tape_.text_of(it), output_.site)); break;
    case Op::global_index: lower_global_index(at); break;
    case Op::assign:
      move(typed(it.a), reg(it.b));
      note_write(it.a);
      break;
    case Op::keep_if: lower_keep_if(it); break;
    case Op::allocate: lower_allocate(at); break;
    case Op::data: move(typed(at), data(tape_.text_of(it))); break;
    case Op::advance: lower_advance(at); break;
    case Op::load: return lower_loads(at);
    case Op::store: return lower_stores(at);
    case Op::begin_while: return lower_while(at);
    case Op::begin_for: return lower_for(at);
    case Op::jump: lower_jump(it, {}); break;
    case Op::operand:
    case Op::literal:
    case Op::string:
    case Op::group: lower_operand(at); break;
    case Op::instruction:
      if (!is_needless_wait(tape_, at)) lower_instruction(it);
      break;
    case Op::unchecked: lower_instruction(it); break;
    case Op::print: lower_print(it); break;
    case Op::assertion: lower_assertion(it); break;
    case Op::call: lower_call(at); break;
    case Op::nothing:
    case Op::parameter:
    case Op::use:
    case Op::skipped:
    case Op::repeated:
    case Op::begin_if:
    case Op::begin_else:
    case Op::test:
    case Op::end: break;
  }
  return at + 1;
}

}  // namespace cukiln::trace
