#include <algorithm>
#include <bit>

#include "trace/lowering.hpp"

namespace cukiln::trace {
namespace {

/// PTX has no vector of more than four, so narrow elements beyond that travel in 32-bit words.
constexpr std::size_t longest_vector = 4;

std::string_view vector_name(std::size_t count) { return count == 2 ? "v2" : "v4"; }

/// A tensor copy needs 128 bytes, and a swizzle pattern begins at a multiple of up to 1,024.
std::size_t alignment_of(const Node& array, const Tape& tape) {
  const std::size_t declared = std::size_t{1} << array.detail;
  if (array.space != Space::shared || !tape.has_tensor_maps) return declared;
  const std::size_t whole = array.value == 0 ? 1024 : std::bit_ceil(array.value);
  return std::max(declared, std::clamp<std::size_t>(whole, 128, 1024));
}

}  // namespace

void Lowering::lower_parameter(NodeIndex at, std::size_t ordinal) {
  const Operand parameter = output_.kernel.parameter(parameter_name(ordinal));
  if (node(at).type == ScalarType::none) {
    states_[at].reg = parameter;
    states_[at].has_register = true;
  } else {
    load(typed(at), Space::param, builder::address(parameter));
  }
}

void Lowering::lower_allocate(NodeIndex at) {
  const Node& array = node(at);
  std::optional<Operand>& variable = states_[at].variable;
  if (!variable) {
    const std::string name = output_.new_name(name_of(array.space));
    const builder::Declaration declaration{.name = name,
                                           .count = array.value,
                                           .alignment = alignment_of(array, tape_),
                                           .is_external = array.value == 0};
    const auto space = array.space == Space::local ? builder::Space::local : builder::Space::shared;
    variable = declaration.is_external ? output_.module.variable(space, declaration, output_.site)
                                       : output_.kernel.variable(space, declaration, output_.site);
  }
  move(typed(at), *variable);
}

Operand Lowering::data(std::string_view bytes) {
  const auto [entry, is_new] = output_.declared.try_emplace(std::string(bytes) + '\0');
  if (is_new) {
    entry->second = output_.module.variable(builder::Space::global,
                                            {.name = output_.new_name("data"),
                                             .count = entry->first.size(),
                                             .alignment = 8,
                                             .initial = std::as_bytes(std::span(entry->first))});
  }
  const Operand pointer = temporary(ScalarType::u64);
  emit({"cvta.global.u64"}, {pointer, entry->second});
  return pointer;
}

Operand Lowering::advanced(const Typed& pointer, NodeIndex index, std::int64_t stride) {
  if (const NodeIndex narrow = narrow_source(index)) index = narrow;
  const ScalarType width = register_type(pointer.type, pointer.space), counted = node(index).type;
  const Operand bytes = temporary(width), sum = temporary(width);
  const bool fits_product = counted == ScalarType::s32 ? std::in_range<std::int32_t>(stride)
                                                       : std::in_range<std::uint32_t>(stride);
  if (width == ScalarType::u64 && byte_size(counted) == 4 && fits_product) {
    emit({"mul.wide", name_of(counted)}, {bytes, reg(index), stride});
  } else {
    Operand count = reg(index);
    if (byte_size(counted) != byte_size(width))
      convert({count = temporary(width), width}, typed(index));
    // ptxas makes far longer code of a 64-bit product than of a shift.
    if (const auto factor = static_cast<std::uint64_t>(stride); std::has_single_bit(factor)) {
      emit({"shl", bits_name_of(width)}, {bytes, count, std::countr_zero(factor)});
    } else {
      emit({"mul.lo", width == ScalarType::u64 ? "s64" : "s32"}, {bytes, count, stride});
    }
  }
  emit({"add", name_of(width)}, {sum, pointer.reg, bytes});
  return sum;
}

void Lowering::collect_terms(NodeIndex sum, int depth, std::vector<NodeIndex>& terms) const {
  const auto is_wide = [&](NodeIndex at) {
    return is_fixed(at) && is_integer(node(at).type) && byte_size(node(at).type) == 8;
  };
  NodeIndex at = states_[sum].original;
  if (node(at).op == Op::convert && is_wide(at) && is_wide(node(at).a))
    at = states_[node(at).a].original;  // Only the sign differs.
  const Node& it = node(at);
  const bool is_sum = it.op == Op::compute && it.detail == static_cast<int>(Operation::add) &&
                      is_wide(at) && is_wide(it.a) && is_wide(it.b);
  if (!is_sum || depth == 0) return terms.push_back(sum);
  collect_terms(it.a, depth - 1, terms);
  collect_terms(it.b, depth - 1, terms);
}

void Lowering::lower_advance(NodeIndex at) {
  const Node& it = node(at);
  const auto stride = static_cast<std::int64_t>(it.value);
  // Compute x[i - 1] and x[i + width] as offsets from the address of x[i], which they then share.
  const Node& index = node(it.b);
  const auto is_uniform = [&](NodeIndex step) {
    return node(step).op == Op::parameter || node(step).op == Op::constant;
  };
  const bool adds = index.detail == static_cast<int>(Operation::add);
  const bool is_neighbour =
      index.op == Op::compute && (adds || index.detail == static_cast<int>(Operation::subtract)) &&
      is_fixed(it.b) && is_fixed(index.a) && is_uniform(narrow_source(index.b));
  std::vector<NodeIndex> terms{is_neighbour ? index.a : it.b};
  if (!is_neighbour) {
    // Likewise x[row + (column + 1)], where ptxas would not find the constant.
    std::vector<NodeIndex> parts;
    collect_terms(it.b, 3, parts);
    if (states_[parts.back()].constant) terms = std::move(parts);
  }
  Typed pointer = typed(it.a);
  for (const NodeIndex term : terms) pointer.reg = advanced(pointer, term, stride);
  move(typed(at), is_neighbour ? advanced(pointer, index.b, adds ? stride : -stride) : pointer.reg);
}

/// How many of the loads or stores from `at` on can be one instruction.
std::size_t Lowering::vector_length(NodeIndex at) const {
  const Node& first = node(at);
  const std::size_t each = byte_size(first.type);
  if (first.type == ScalarType::pred) return 1;
  const std::size_t most = (std::size_t{1} << std::min<int>(first.detail, 4)) / each;
  std::size_t count = 1;
  for (; count < most && at + count < tape_.nodes.size(); ++count) {
    const Node& next = node(at + count);
    if (next.op != first.op || next.type != first.type || next.a != first.a ||
        next.value != first.value + count * each) {
      break;
    }
  }
  return std::bit_floor(count);
}

Operand Lowering::address(const Node& access) {
  return builder::address(reg(access.a), static_cast<std::int64_t>(access.value));
}

void Lowering::load(const Typed& to, Space space, const Operand& from) {
  const bool is_bool = to.type == ScalarType::pred;
  const Operand loaded = is_bool ? temporary(ScalarType::u8) : to.reg;
  emit({"ld", name_of(space), stored_name_of(to.type)}, {loaded, from});
  if (is_bool) convert(to, {loaded, ScalarType::u8});
}

// Skips unused loads: the trace of `x[i] = v` also loads `x[i]`, and `p[i].x` loads all of `p[i]`.
NodeIndex Lowering::lower_loads(NodeIndex at) {
  const Node& first = node(at);
  const Space space = node(first.a).space;
  const auto used_among = [&](std::size_t count) -> std::size_t {
    return std::ranges::count_if(std::span(states_).subspan(at, count),
                                 [](const State& state) { return state.reads != 0; });
  };
  std::size_t count = vector_length(at);
  while (count > 1 && 2 * used_among(count) <= count) count /= 2;
  if (count == 1) {
    if (used_among(1) != 0) load(typed(at), space, address(first));
    return at + 1;
  }

  const std::size_t each = byte_size(first.type);
  const bool is_packed = count > longest_vector;
  std::vector<Operand> words(is_packed ? count * each / 4 : count);
  for (std::size_t i = 0; i < words.size(); ++i) {
    words[i] = is_packed ? temporary(ScalarType::u32) : reg(at + i);
  }
  emit({"ld", name_of(space), vector_name(words.size()),
        is_packed ? "u32" : stored_name_of(first.type)},
       {output_.kernel.vector(words), address(first)});
  for (std::size_t i = 0; is_packed && i < count; i += each) {
    const Operand& word = words[i * each / 4];
    if (each == 2) {
      emit({"mov.b32"}, {output_.kernel.vector({reg(at + i), reg(at + i + 1)}), word});
    } else {
      const Operand shifted = temporary(ScalarType::u32);
      emit({"shr.u32"}, {shifted, word, 8 * (i % 4)});
      convert(typed(at + i), {shifted, ScalarType::u32});
    }
  }
  return at + count;
}

NodeIndex Lowering::lower_stores(NodeIndex at) {
  const Node& first = node(at);
  const std::string_view space = name_of(node(first.a).space);
  const std::size_t count = vector_length(at), each = byte_size(first.type);
  const auto value = [&](std::size_t i) { return reg(node(at + i).b); };
  if (count == 1) {
    Operand stored = value(0);
    if (first.type == ScalarType::pred) {
      convert({stored = temporary(ScalarType::u8), ScalarType::u8}, typed(first.b));
    }
    emit({"st", space, stored_name_of(first.type)}, {address(first), stored});
    return at + 1;
  }

  const bool is_packed = count > longest_vector;
  std::vector<Operand> words;
  for (std::size_t i = 0; i < count; i += is_packed ? 4 / each : 1) {
    const Operand word = words.emplace_back(is_packed ? temporary(ScalarType::u32) : value(i));
    if (is_packed && each == 2) {
      emit({"mov.b32"}, {word, output_.kernel.vector({value(i), value(i + 1)})});
    } else if (is_packed) {
      for (std::size_t byte = 0; byte < 4; ++byte) {
        const Operand wide = byte == 0 ? word : temporary(ScalarType::u32);
        emit({"cvt.u32.u16"}, {wide, value(i + byte)});
        if (byte != 0) emit({"bfi.b32"}, {word, wide, word, 8 * byte, 8});
      }
    }
  }
  emit({"st", space, vector_name(words.size()), is_packed ? "u32" : stored_name_of(first.type)},
       {address(first), output_.kernel.vector(words)});
  return at + count;
}

}  // namespace cukiln::trace
