#include <cukiln/lambda/atomics.hpp>

#include "trace/recorder.hpp"

namespace cukiln {
namespace {

using detail::Atomic;
using detail::ScalarType;

std::string_view scope_name(MemoryScope scope) {
  return scope == MemoryScope::block ? "cta" : scope == MemoryScope::device ? "gpu" : "sys";
}

/// `seq_cst` maps to the strongest order that the operation allows; the caller adds a fence.
std::string_view order_name(const trace::Recorder& recorder, Atomic operation, MemoryOrder order) {
  static constexpr std::array names{"relaxed", "acquire", "release", "acq_rel"};
  const MemoryOrder strongest = operation == Atomic::load    ? MemoryOrder::acquire
                                : operation == Atomic::store ? MemoryOrder::release
                                                             : MemoryOrder::acq_rel;
  if (order == MemoryOrder::seq_cst) order = strongest;
  if (order != MemoryOrder::relaxed && order != strongest && strongest != MemoryOrder::acq_rel) {
    recorder.fail("an atomic load cannot release, and an atomic store cannot acquire");
  }
  return names.at(static_cast<std::size_t>(order));
}

std::string_view atomic_type_name(Atomic operation, ScalarType type) {
  switch (operation) {
    case Atomic::load:
    case Atomic::store: return trace::stored_name_of(type);
    case Atomic::add: return trace::name_of(type == ScalarType::s64 ? ScalarType::u64 : type);
    case Atomic::min:
    case Atomic::max: return trace::name_of(type);
    default: return trace::bits_name_of(type);
  }
}

}  // namespace

void fence(MemoryScope scope, MemoryOrder order, detail::Site site) {
  trace::Recorder& recorder = trace::Recorder::current();
  if (order == MemoryOrder::relaxed) return;
  recorder.locate(site);
  recorder.add_with_text(
      {.op = trace::Op::instruction},
      {"fence", order == MemoryOrder::seq_cst ? "sc" : "acq_rel", scope_name(scope)});
}

detail::Id detail::atomic(Atomic operation, ScalarType type, Id pointer, Id first, Id second,
                          Ordering ordering, Site site) {
  static constexpr std::array names{"", "", "exch", "cas", "add", "min", "max", "and", "or", "xor"};
  trace::Recorder& recorder = trace::Recorder::current();
  recorder.locate(site);
  const trace::Space space = recorder[recorder.index_of(pointer)].space;
  if (space == trace::Space::local) {
    recorder.fail("an atomic needs global or shared memory: no other thread sees a local array");
  }
  const std::string_view order = order_name(recorder, operation, ordering.order);
  if (ordering.order == MemoryOrder::seq_cst) fence(ordering.scope, ordering.order, site);

  const ScalarType held = type == ScalarType::pred ? ScalarType::u8 : type;
  const Id result = convert(held);
  if (operation != Atomic::store) add_operand(term(result));
  add_operand(term(pointer));
  if (first != Id{}) add_operand(term(convert(held, term(first))));
  if (second != Id{}) add_operand(term(second));
  recorder.add_with_text({.op = trace::Op::instruction},
                         {operation == Atomic::load    ? "ld"
                          : operation == Atomic::store ? "st"
                                                       : "atom",
                          order, scope_name(ordering.scope), name_of(space),
                          names[static_cast<std::size_t>(operation)],
                          operation == Atomic::add && trace::is_half(type) ? "noftz" : "",
                          atomic_type_name(operation, type)});
  return convert(type, term(result));
}

}  // namespace cukiln
