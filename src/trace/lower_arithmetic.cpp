#include <cukiln/half.hpp>

#include "trace/lowering.hpp"
#include "trace/maths/library.hpp"

namespace cukiln::trace {
namespace {

Operand one_as(ScalarType type) {
  switch (type) {
    case ScalarType::f16: return Half(1).bits;
    case ScalarType::bf16: return BFloat16(1).bits;
    case ScalarType::f32: return 1.0F;
    case ScalarType::f64: return 1.0;
    default: return 1;
  }
}

std::string_view conversion_rounding(ScalarType to, ScalarType from) {
  if (is_integer(to)) return is_integer(from) ? "" : "rzi";
  return is_integer(from) || byte_size(to) < byte_size(from) ? "rn" : "";
}

/// An operation's opcode for integers and for floating point. With `.rn`, ptxas fuses nothing, so
/// that all devices round alike.
struct Opcodes {
  std::string_view integer, floating{};
  bool is_on_bits = false;
};

const Opcodes& opcodes_for(Operation operation) {
  static constexpr std::array<Opcodes, static_cast<std::size_t>(Operation::popcount)> table{{
      {"add", "add.rn"},
      {"sub", "sub.rn"},
      {"mul.lo", "mul.rn"},
      {"div", "div.rn"},
      {"rem"},
      {"and", "", true},
      {"or", "", true},
      {"xor", "", true},
      {"shl", "", true},
      {"shr"},
      {"neg", "neg"},
      {"not", "", true},
      {"min", "min"},
      {"max", "max"},
      {"abs", "abs"},
      {"", "fma.rn"},
      {"mul.hi"},
      {"setp.eq", "setp.eq"},
      {"setp.ne", "setp.neu"},
      {"setp.lt", "setp.lt"},
      {"setp.le", "setp.le"},
      {"setp.gt", "setp.gt"},
      {"setp.ge", "setp.ge"},
  }};
  return table[static_cast<std::size_t>(operation)];
}

}  // namespace

void Lowering::convert(const Typed& to, const Typed& from) {
  const auto is_pointer = [](const Typed& value) { return value.type == ScalarType::pointer; };
  const ScalarType target = is_pointer(to) ? register_type(to.type, to.space) : to.type;
  const ScalarType source = is_pointer(from) ? register_type(from.type, from.space) : from.type;
  if (target == source) return move(to, from.reg);

  if (source == ScalarType::pred) {
    emit({"selp", stored_name_of(register_type(target))},
         {to.reg, one_as(target), literal(target, 0), from.reg});
  } else if (is_half(source) && (source == ScalarType::bf16
                                     ? target != ScalarType::f32
                                     : target == ScalarType::bf16 || target == ScalarType::pred)) {
    const Typed single{temporary(ScalarType::f32), ScalarType::f32};
    convert(single, from);
    convert(to, single);
  } else if (target == ScalarType::pred) {
    emit({is_float(source) ? "setp.neu" : "setp.ne", name_of(register_type(source))},
         {to.reg, from.reg, literal(source, 0)});
  } else if (source == ScalarType::bf16) {
    const Operand wide = temporary(ScalarType::u32);
    emit({"cvt.u32.u16"}, {wide, from.reg});
    emit({"shl.b32"}, {to.reg, wide, 16});
  } else if (target == ScalarType::bf16 && (source != ScalarType::f32 || output_.capability < 80)) {
    call_library(to, {&from, 1}, [&](std::span<const Id> arguments) {
      return maths::round_to_bfloat16(source, arguments[0]);
    });
  } else {
    emit({"cvt", conversion_rounding(target, source), name_of(target), name_of(source)},
         {to.reg, from.reg});
  }
}

// C++ promotes the bools in `a & b` to int, and the result usually converts back to bool. So that
// int is also computed as a predicate, and dead-code elimination removes the unused form.
void Lowering::lower_convert(NodeIndex at) {
  const Node& it = node(at);
  std::optional<Operand> predicate = predicate_in(it.a);
  if (predicate && it.type == ScalarType::pred) return move(typed(at), *predicate);
  convert(typed(at), typed(it.a));
  if (!is_integer(it.type)) return;
  if (node(it.a).type == ScalarType::pred) {
    predicate = is_fixed(it.a) ? reg(it.a) : temporary(ScalarType::pred);
    if (!is_fixed(it.a)) move({*predicate, ScalarType::pred}, reg(it.a));
  }
  states_[at].predicate = predicate;
}

void Lowering::compute_predicate(NodeIndex at) {
  const auto operation = static_cast<Operation>(node(at).detail);
  if (operation < Operation::bit_and || operation > Operation::bit_xor) return;
  const auto a = predicate_in(node(at).a), b = predicate_in(node(at).b);
  if (!a || !b) return;
  const Operand predicate = temporary(ScalarType::pred);
  emit({opcodes_for(operation).integer, "pred"}, {predicate, *a, *b});
  states_[at].predicate = predicate;
}

void Lowering::lower_compute(NodeIndex at) {
  const Node& it = node(at);
  const auto operation = static_cast<Operation>(it.detail);
  const ScalarType type = node(it.a).type;
  if (operation >= Operation::popcount) {
    std::vector<Typed> arguments{typed(it.a)};
    if (it.b != 0) arguments.push_back(typed(it.b));
    return call_library(typed(at), arguments, [&](std::span<const Id> ids) {
      return maths::trace_function(operation, type, ids);
    });
  }
  compute_predicate(at);
  if (lower_fused(at) || lower_narrowed(at) || lower_division(at)) return;
  if (is_integer(type) && !is_signed(type)) {
    if (operation == Operation::abs) return move(typed(at), reg(it.a));
    if (operation == Operation::negate)
      return emit({"sub", name_of(type)}, {reg(at), 0, reg(it.a)});
  }

  const Opcodes& opcodes = opcodes_for(operation);
  const std::string_view opcode = is_float(type) ? opcodes.floating : opcodes.integer;
  const std::string_view suffix =
      opcodes.is_on_bits && type != ScalarType::pred ? bits_name_of(type) : name_of(type);
  if (it.b == 0) return emit({opcode, suffix}, {reg(at), reg(it.a)});
  if (it.c != 0) return emit({opcode, suffix}, {reg(at), reg(it.a), reg(it.b), reg(it.c)});
  Operand second = reg(it.b);
  if (operation == Operation::shift_left || operation == Operation::shift_right) {
    second = temporary(ScalarType::u32);
    convert({second, ScalarType::u32}, typed(it.b));
  }
  emit({opcode, suffix}, {reg(at), reg(it.a), second});
}

void Lowering::find_origin(NodeIndex at) {
  const Node& it = node(at);
  State& state = states_[at];
  const bool is_copy =
      it.op == Op::convert && node(it.a).type == it.type && is_fixed(at) && is_fixed(it.a);
  state.original = is_copy ? states_[it.a].original : at;

  if (!is_fixed(at) || !is_integer(it.type)) return;
  const auto bits = it.op == Op::constant  ? std::optional<std::int64_t>(it.value)
                    : it.op == Op::convert ? states_[it.a].constant
                                           : std::nullopt;
  if (!bits) return;
  const std::size_t unused = 64 - 8 * byte_size(it.type);
  state.constant = extended(static_cast<std::uint64_t>(*bits) << unused >> unused, it.type);
}

NodeIndex Lowering::narrow_source(NodeIndex at) const {
  at = states_[at].original;
  const NodeIndex source = node(at).a;
  const bool is_widened = node(at).op == Op::convert && node(at).type == ScalarType::s64 &&
                          node(source).type == ScalarType::s32;
  return is_widened && is_fixed(at) && is_fixed(source) ? states_[source].original : 0;
}

bool Lowering::lower_narrowed(NodeIndex at) {
  const auto operation = static_cast<Operation>(node(at).detail);
  const NodeIndex a = narrow_source(node(at).a), b = narrow_source(node(at).b);
  const bool is_product = operation == Operation::multiply;
  if (a == 0 || b == 0 || !(is_product || operation >= Operation::equal)) return false;
  emit({is_product ? "mul.wide" : opcodes_for(operation).integer, "s32"},
       {reg(at), reg(a), reg(b)});
  return true;
}

bool Lowering::lower_division(NodeIndex at) {
  const Node& it = node(at);
  const auto operation = static_cast<Operation>(it.detail);
  if (operation != Operation::divide && operation != Operation::remainder) return false;
  const NodeIndex a = narrow_source(it.a), b = narrow_source(it.b);
  if (const auto divisor = states_[it.b].constant; divisor && (*divisor < -1 || *divisor > 1)) {
    const Typed dividend = typed(a != 0 && b != 0 ? a : it.a);
    call_library(typed(at), {&dividend, 1}, [&](std::span<const Id> ids) {
      return detail::convert(it.type, detail::term(maths::divide_by_constant(
                                          operation, dividend.type, ids[0], *divisor)));
    });
    return true;
  }
  if (a == 0 || b == 0) return false;
  call_library(typed(at), std::array{typed(a), typed(b)}, [&](std::span<const Id> ids) {
    return maths::divide_narrow(operation, ids[0], ids[1]);
  });
  return true;
}

bool Lowering::lower_fused(NodeIndex at) {
  const Node& sum = node(at);
  const auto is = [&](NodeIndex which, Operation operation) {
    return node(which).op == Op::compute && node(which).detail == static_cast<int>(operation);
  };
  const bool subtracts = is(at, Operation::subtract);
  if (!fuses_ || !is_float(sum.type) || !(subtracts || is(at, Operation::add))) return false;

  // Fuse only if the product is from this iteration, and neither it nor a factor was overwritten.
  const auto is_fresh_product = [&](NodeIndex term) {
    const unsigned made = states_[term].defined_at;
    return is(term, Operation::multiply) && made > loop_began_at_ &&
           states_[term].written_at < made && states_[node(term).a].written_at < made &&
           states_[node(term).b].written_at < made;
  };
  const bool takes_right = is_fresh_product(sum.b) && (!is_fresh_product(sum.a) ||
                                                       states_[sum.b].reads < states_[sum.a].reads);
  if (!takes_right && !is_fresh_product(sum.a)) return false;

  const Node& product = node(takes_right ? sum.b : sum.a);
  Operand factor = reg(product.a), addend = reg(takes_right ? sum.a : sum.b);
  if (subtracts) {
    Operand& subtracted = takes_right ? factor : addend;
    const Operand positive = std::exchange(subtracted, temporary(sum.type));
    emit({"neg", name_of(sum.type)}, {subtracted, positive});
  }
  emit({"fma.rn", name_of(sum.type)}, {reg(at), factor, reg(product.b), addend});
  return true;
}

void Lowering::lower_keep_if(const Node& keep) {
  const Typed variable = typed(keep.a);
  if (variable.type == ScalarType::pred) {
    emit({"mov.pred"}, {variable.reg, reg(keep.c)}, !reg(keep.b));
  } else {
    emit({"selp", stored_name_of(register_type(variable.type, variable.space))},
         {variable.reg, variable.reg, reg(keep.c), reg(keep.b)});
  }
  note_write(keep.a);
}

void Lowering::lower_global_index(NodeIndex at) {
  const auto read = [&](const std::string& name) {
    const Operand value = temporary(ScalarType::u32);
    emit({"mov.u32"}, {value, builder::special(name + "xyz"[node(at).detail])});
    return value;
  };
  const Operand thread = read("%tid."), block = read("%ctaid."), size = read("%ntid.");
  if (node(at).type == ScalarType::s32) return emit({"mad.lo.s32"}, {reg(at), block, size, thread});
  const Operand wide = temporary(ScalarType::u64);
  emit({"cvt.u64.u32"}, {wide, thread});
  emit({"mad.wide.u32"}, {reg(at), block, size, wide});
}

}  // namespace cukiln::trace
