#include "cpu/decode/code.hpp"

#include <algorithm>

#include "cpu/instructions/basics.hpp"

namespace cukiln::cpu {

Value Code::variable(Width width, Home home) {
  values.push_back({.width = width, .home = home});
  return {static_cast<u32>(values.size() - 1)};
}

Value Code::temporary(Width width) {
  const Value value = variable(width);
  values.back().is_temporary = true;
  return value;
}

Value Code::constant(u64 bits, Width width) {
  Value& value = constants_[{bits, width}];
  if (!value) value = compute(broadcast(bits, width), {});
  return value;
}

Value Code::invariant(Home home, Width width, Handler run, Options options) {
  const Value value = variable(width, home);
  setup[static_cast<std::size_t>(home)].push_back({run, {value}, {}, options, site()});
  return value;
}

Value Code::compute(const Operation& operation, Values sources) {
  Home home = Home::launch;
  bool depends_on_block = false;
  for (const Value source : sources) {
    home = std::max(home, values[source.index].home);
    depends_on_block |= values[source.index].home == Home::block;
  }
  // Each hoisted per-thread value occupies a row in every warp permanently, so limit them.
  constexpr std::size_t max_thread_values = 32;
  const bool is_of_thread = home == Home::thread && !depends_on_block &&
                            setup[static_cast<std::size_t>(home)].size() < max_thread_values;
  if (home <= Home::block || is_of_thread) {
    const Value value = invariant(home, operation.result, operation.run, operation.options);
    setup[static_cast<std::size_t>(home)].back().sources = std::move(sources);
    return value;
  }
  const Value value = temporary(operation.result);
  perform(operation.run, {value}, std::move(sources), operation.options).is_pure = true;
  return value;
}

Step& Code::perform(Handler run, Values results, Values sources, Options options) {
  for (Value& source : sources) source = resolve(source);
  return current().steps.emplace_back(
      Step{run, std::move(results), std::move(sources), options, site()});
}

void Code::assign(Value variable, Value value) {
  // If the last step produced the value, make it write the variable directly and skip the copy.
  if (values[value.index].is_temporary && !current().steps.empty()) {
    Values& results = current().steps.back().results;
    if (const auto result = std::ranges::find(results, value); result != results.end()) {
      *result = values[value.index].renamed = variable;
      return;
    }
  }
  perform(copy(width(variable)).run, {variable}, {value}).is_pure = true;
}

void Code::begin_routine(u32 routine) {
  routine_ = routine;
  label_ = new_label();
}

void Code::set_site(const Site& site) { decoded.sites.push_back(site); }

Label Code::new_label() {
  routine().blocks.emplace_back();
  return static_cast<Label>(routine().blocks.size() - 1);
}

void Code::place(Label label) {
  current().next = label;
  current().site = site();
  label_ = label;
}

void Code::jump(Label target) {
  place(target);
  end_path();
}

void Code::branch(Value condition, bool is_negated, Label target) {
  const Label onward = new_label();
  BasicBlock& block = current();
  place(onward);
  block.condition = resolve(condition);
  block.taken = target;
  if (is_negated) std::swap(block.taken, block.next);
}

void Code::end_path() { label_ = new_label(); }

Value Code::resolve(Value value) const {
  const Value renamed = values[value.index].renamed;
  return renamed ? renamed : value;
}

}  // namespace cukiln::cpu
