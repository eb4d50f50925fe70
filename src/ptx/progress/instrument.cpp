#include "ptx/progress/instrument.hpp"

#include <algorithm>
#include <utility>

#include "ptx/progress/code.hpp"
#include "support/text.hpp"

namespace cukiln::ptx::progress {
namespace {

constexpr std::string_view declarations = R"(.reg .b64 %ck_state, %ck_one;
.reg .b32 %ck_a, %ck_b, %ck_c, %ck_began, %ck_flag;
.reg .pred %ck_p;
)";

constexpr std::string_view load_state = "ld.param.u64 %ck_state, [cukiln_progress];\n";

constexpr std::string_view test_for_later_thread = R"(mov.u32 %ck_a, %tid.x;
mov.u32 %ck_b, %tid.y;
mov.u32 %ck_c, %tid.z;
or.b32 %ck_a, %ck_a, %ck_b;
or.b32 %ck_a, %ck_a, %ck_c;
setp.ne.u32 %ck_p, %ck_a, 0;
)";

constexpr std::string_view clear_count = R"(.shared .align 4 .u32 cukiln_ended;
@!%ck_p st.shared.u32 [cukiln_ended], 0;
)";

// Blocks refresh the flag as they exit. `bar.red` makes the decision uniform across the block.
constexpr std::string_view skip_if_cancelled =
    R"(mov.u32 %ck_began, %clock;
setp.ne.u32 %ck_p, %ck_flag, 0;
bar.red.or.pred %ck_p, 0, %ck_p;
@%ck_p ret;
)";

// Thread 0 waits for the others to exit: a barrier counts exited threads as arrived.
constexpr std::string_view outlast_the_others = R"(@%ck_p ret;
barrier.sync 0;
)";

// In a kernel with barriers, no thread may wait at the end, so a counter finds the last one.
constexpr std::string_view leave_unless_last = R"(mov.u32 %ck_a, %ntid.x;
mov.u32 %ck_b, %ntid.y;
mov.u32 %ck_c, %ntid.z;
mul.lo.u32 %ck_a, %ck_a, %ck_b;
mad.lo.s32 %ck_a, %ck_a, %ck_c, -1;
atom.shared.add.u32 %ck_b, [cukiln_ended], 1;
setp.ne.u32 %ck_p, %ck_a, %ck_b;
@%ck_p ret;
)";

// Among blocks that run for only microseconds, only one in four refreshes the flag.
constexpr std::string_view leave_unless_renewing = R"(mov.u32 %ck_a, %ctaid.x;
and.b32 %ck_a, %ck_a, 3;
setp.ne.u32 %ck_p, %ck_a, 0;
mov.u32 %ck_b, %clock;
sub.u32 %ck_b, %ck_b, %ck_began;
setp.lt.and.u32 %ck_p, %ck_b, 32768, %ck_p;
@%ck_p ret;
)";

std::string with_operands(std::string_view block, std::string_view first, std::string_view second) {
  return replaced(replaced(block, "%0", first), "%1", second) + '\n';
}

std::string prologue(const Analysis& analysis, bool cancellable) {
  std::string text(declarations);
  if (analysis.has_barriers) (text += test_for_later_thread) += clear_count;
  if (cancellable)
    return (text += load_state) +=
           formatted("ld.relaxed.cta.global.b32 %ck_flag, [%ck_state+{}];\n{}", near_flag,
                     skip_if_cancelled);
  return analysis.has_barriers ? text + "bar.sync 0;" : text;
}

std::string epilogue(const Analysis& analysis, bool cancellable) {
  std::string text(analysis.has_barriers ? leave_unless_last : test_for_later_thread);
  if (!analysis.has_barriers) text += outlast_the_others;
  text += load_state;
  text += "mov.u64 %ck_one, 1;\n" + with_operands(advance_code(), "%ck_state", "%ck_one");
  if (cancellable)
    (text += leave_unless_renewing) += with_operands(cancelled_code(), "%ck_a", "%ck_state");
  return text + "ret;";
}

void add_parameter(Function& kernel) {
  const Index at = kernel.result_count + kernel.parameter_count++;
  kernel.variables.insert(kernel.variables.begin() + at,
                          {.name = "cukiln_progress", .space = Space::param, .type = Type::u64});
  const auto shift = [&](Operand& operand) {
    if (operand.kind == Operand::Kind::variable && operand.index >= at) ++operand.index;
  };
  std::ranges::for_each(kernel.operands, shift);
  for (Variable& variable : kernel.variables)
    std::ranges::for_each(variable.relocations, shift, &Relocation::target);
  for (Register& reg : kernel.registers) reg.variable += reg.variable >= at ? 1 : 0;
}

void add_text(Function& kernel, std::string text) {
  const Operand operand{.kind = Operand::Kind::text,
                        .index = static_cast<Index>(kernel.texts.size())};
  kernel.texts.push_back(std::move(text));
  kernel.append({.opcode = Opcode::directive}, {&operand, 1});
}

}  // namespace

void instrument(Module& module, Function& kernel, const Analysis& analysis, bool cancellable) {
  module.version = std::max(module.version, lowest_version);
  if (module.architecture() < 70) module.target = lowest_target;
  add_parameter(kernel);

  const Operand end{.kind = Operand::Kind::label,
                    .index = static_cast<Index>(kernel.labels.size())};
  kernel.labels.emplace_back("cukiln_end");
  const std::vector<Instruction> body = std::exchange(kernel.instructions, {});
  add_text(kernel, prologue(analysis, cancellable));
  for (const Instruction& instruction : body) {
    if (instruction.opcode == Opcode::ret || instruction.opcode == Opcode::exit) {
      kernel.append(
          {.opcode = Opcode::bra, .guard = instruction.guard, .location = instruction.location},
          {&end, 1});
    } else {
      kernel.instructions.push_back(instruction);
    }
  }
  kernel.append({.opcode = Opcode::label}, {&end, 1});
  add_text(kernel, epilogue(analysis, cancellable));
}

}  // namespace cukiln::ptx::progress
