// Lowers branches and loops. Loop inversion (a test before the loop and at its end) and unrolling
// both work by lowering the same range of the tape more than once.

#include "trace/lowering.hpp"

namespace cukiln::trace {

void Lowering::lower_jump(const Node& jump, const std::optional<Operand>& guard) {
  switch (static_cast<detail::Jump>(jump.detail)) {
    case detail::Jump::leave_loop: return emit({"bra"}, {loops_.back().done}, guard);
    case detail::Jump::next_iteration: return emit({"bra"}, {loops_.back().next}, guard);
    case detail::Jump::leave_kernel: return emit({"ret"}, {}, guard);
  }
}

// Uses an explicit stack, since a chain of CK_ELSE CK_IF may be too deep for recursion.
NodeIndex Lowering::lower_block(NodeIndex at) {
  std::vector<builder::Label> ahead;
  while (at < tape_.nodes.size()) {
    const Op op = node(at).op;
    if (op == Op::begin_else || op == Op::test || op == Op::end) {
      if (ahead.empty()) break;
      at = end_branch(at, ahead);
    } else {
      at = op == Op::begin_if ? begin_branch(at, ahead) : lower_node(at);
    }
  }
  return at;
}

NodeIndex Lowering::past_end(NodeIndex at) const {
  if (node(at).op == Op::begin_else) ++at;
  return node(at).op == Op::end ? at + 1 : 0;
}

NodeIndex Lowering::begin_branch(NodeIndex at, std::vector<builder::Label>& ahead) {
  const Operand holds = node(at).detail != 0 ? !reg(node(at).a) : reg(node(at).a);
  const NodeIndex first = node(at + 1).op == Op::locate ? lower_node(at + 1) : at + 1;
  if (node(first).op == Op::jump && past_end(first + 1) != 0) {
    lower_jump(node(first), holds);
    return past_end(first + 1);
  }
  emit({"bra"}, {ahead.emplace_back(output_.kernel.new_label())}, !holds);
  return first;
}

NodeIndex Lowering::end_branch(NodeIndex at, std::vector<builder::Label>& ahead) {
  const builder::Label next = ahead.back();
  const NodeIndex after = past_end(at);
  ahead.pop_back();
  if (after == 0) emit({"bra"}, {ahead.emplace_back(output_.kernel.new_label())});
  place(next);
  return after != 0 ? after : at + 1;
}

NodeIndex Lowering::lower_iteration(NodeIndex at, const builder::Label& done, Site site) {
  output_.site = site;
  loop_began_at_ = ++clock_;
  loops_.push_back({output_.kernel.new_label(), done});
  const NodeIndex end = lower_block(at);
  place(loops_.back().next);
  loops_.pop_back();
  return end;
}

NodeIndex Lowering::lower_while(NodeIndex at) {
  const Site site = output_.site;
  const builder::Label body = output_.kernel.new_label(), done = output_.kernel.new_label();
  const NodeIndex test = lower_iteration(at + 1, done, site);
  emit({"bra"}, {done}, !reg(node(test).a));
  place(body);
  const NodeIndex end = lower_iteration(test + 1, done, output_.site);
  const Site last = output_.site;
  lower_iteration(at + 1, done, site);
  emit({"bra"}, {body}, reg(node(test).a));
  place(done);
  output_.site = last;
  return end + 1;
}

NodeIndex Lowering::lower_for(NodeIndex at) {
  const Node& loop = node(at);
  const Site site = output_.site;
  const ScalarType type = node(loop.a).type, distance_type = unsigned_of_size(byte_size(type));
  const Operand counter = reg(loop.a), limit = reg(loop.b), step = reg(loop.c);
  const builder::Label done = output_.kernel.new_label();
  const Operand goes_on = temporary(ScalarType::pred);

  // How far the last unrolled copy is from the first; if that overflows, farther than any limit.
  const Operand needed = temporary(distance_type), excess = temporary(distance_type);
  if (loop.value > 1) {
    emit({"mul.lo", name_of(distance_type)}, {needed, step, loop.value - 1});
    emit({"mul.hi", name_of(distance_type)}, {excess, step, loop.value - 1});
    emit({"setp.eq", name_of(distance_type)}, {goes_on, excess, 0});
    emit({"selp", name_of(distance_type)}, {needed, needed, -1, goes_on});
  }
  // Whether `copies` more iterations are due.
  const auto test = [&](std::size_t copies) {
    emit({"setp.lt", name_of(type)}, {goes_on, counter, limit});
    if (copies == 1) return;
    const Operand left = temporary(distance_type);
    emit({"sub", name_of(distance_type)}, {left, limit, counter});
    emit({"setp.gt.and", name_of(distance_type)}, {goes_on, left, needed, goes_on});
  };
  const auto lay_out = [&](std::size_t copies) {
    const builder::Label body = output_.kernel.new_label(), after = output_.kernel.new_label();
    test(copies);
    emit({"bra"}, {after}, !goes_on);
    place(body);
    if (loop.value != 0) output_.kernel.pragma("nounroll");
    NodeIndex end = 0;
    for (std::size_t copy = 0; copy < copies; ++copy) {
      end = lower_iteration(at + 1, done, site);
      emit({"add", name_of(type)}, {counter, counter, step});
    }
    test(copies);
    emit({"bra"}, {body}, goes_on);
    place(after);
    return end;
  };

  if (loop.value > 1) lay_out(loop.value);
  const NodeIndex end = lay_out(1);
  place(done);
  return end + 1;
}

}  // namespace cukiln::trace
