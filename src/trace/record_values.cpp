#include <initializer_list>

#include "support/format.hpp"
#include "trace/recorder.hpp"

namespace cukiln::detail {
namespace {

using namespace trace;

ScalarType result_type(Operation operation, ScalarType operands) {
  if (operation >= Operation::equal && operation <= Operation::greater_equal) {
    return ScalarType::pred;
  }
  const bool is_count = operation == Operation::popcount || operation == Operation::countl_zero;
  return is_count ? ScalarType::s32 : operands;
}

Id apply_to(Operation operation, ScalarType type, std::initializer_list<Term> terms) {
  Recorder& recorder = Recorder::current();
  std::array<NodeIndex, 3> indices{};
  auto* next = indices.begin();
  for (const Term& term : terms) *next++ = recorder.operand(term, type);
  return recorder.id(recorder.add({.op = Op::compute,
                                   .type = result_type(operation, type),
                                   .detail = static_cast<std::uint8_t>(operation),
                                   .a = indices[0],
                                   .b = indices[1],
                                   .c = indices[2]}));
}

void check_same_space(const Recorder& recorder, NodeIndex first, NodeIndex second) {
  if (recorder[first].space == recorder[second].space) return;
  recorder.fail(formatted("a pointer into {} memory, here or soon after, cannot become one into {}",
                          name_of(recorder[first].space), name_of(recorder[second].space)));
}

}  // namespace

Id convert(ScalarType to, Term from) {
  Recorder& recorder = Recorder::current();
  if (from.origin == Term::Origin::constant && (from.type == to || from.type == ScalarType::none)) {
    return recorder.id(recorder.constant(to, from.bits));
  }
  return recorder.id(recorder.copy(recorder.operand(from), to));
}

Id apply(Operation operation, ScalarType type, Term a) { return apply_to(operation, type, {a}); }

Id apply(Operation operation, ScalarType type, Term a, Term b) {
  return apply_to(operation, type, {a, b});
}

Id apply(Operation operation, ScalarType type, Term a, Term b, Term c) {
  return apply_to(operation, type, {a, b, c});
}

void assign(Id variable, Term value) {
  Recorder& recorder = Recorder::current();
  const NodeIndex target = recorder.index_of(variable);
  const NodeIndex source = recorder.operand(value, recorder[target].type);
  check_same_space(recorder, target, source);
  recorder.add({.op = Op::assign, .a = target, .b = source});
}

void keep_if(Id variable, Id condition, Id otherwise) {
  Recorder& recorder = Recorder::current();
  const NodeIndex target = recorder.index_of(variable), other = recorder.index_of(otherwise);
  check_same_space(recorder, target, other);
  recorder.add({.op = Op::keep_if, .a = target, .b = recorder.index_of(condition), .c = other});
}

HostNumbers treat_host_numbers(const HostNumbers& treatment) noexcept {
  if (Recorder::active == nullptr) return {};
  return std::exchange(Recorder::active->host_numbers, treatment);
}

}  // namespace cukiln::detail
