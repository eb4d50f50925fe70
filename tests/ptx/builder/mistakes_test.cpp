#include <cukiln/builder.hpp>

#include "support/errors.hpp"

namespace cukiln::builder {
namespace {

class BuilderMistakes : public testing::Test {
 protected:
  const Module module;
  const Function f = module.kernel("k", {{"n", u32}});
  const Operand word = f.new_register(u32), real = f.new_register(f32), flag = f.new_register(pred);
};

#define EXPECT_MISTAKE(statement, ...) \
  EXPECT_ERROR(BuildError, statement, "mistakes_test.cpp:" + std::to_string(__LINE__), __VA_ARGS__)

TEST_F(BuilderMistakes, InAnInstructionNameTheLineAndChangeNothing) {
  const Operand callee = module.external_function("g", {{"a", u32}, {"b", f32}});
  f.append("add.u32", word, word, word);
  const std::string before = module.text();
  EXPECT_MISTAKE(f.append("add.u32", word, word, real), "operand 3", ".f32");
  EXPECT_MISTAKE(f.append("add.u32", word, word), "3 operands");
  EXPECT_MISTAKE(f.append("add.rn.u32", word, word, word), "add.rn.u32");
  EXPECT_MISTAKE(f.append("frob.u32", word), "Unchecked");
  EXPECT_MISTAKE(f.append("add.u32 %r1", word), "is no mnemonic");
  EXPECT_MISTAKE(f.append("ld.u32", word, address(1.5)), "an address is of");
  EXPECT_MISTAKE(f.when(word), ".pred");
  EXPECT_MISTAKE(f.when(flag).when(flag), "one guard");
  EXPECT_MISTAKE(f.call(callee, {word}), "takes 2 arguments");
  EXPECT_MISTAKE(f.call(callee, {word, word}), ".f32");
  EXPECT_MISTAKE(f.call(callee, {word, real}, word), "no result");
  EXPECT_MISTAKE(special("%tid"), "no special register");
  EXPECT_MISTAKE(part(word, "q1"), "b3210");
  EXPECT_MISTAKE(f.pragma("a\"b"), "without quotes");
  EXPECT_MISTAKE(f.append(Unchecked{"{ mov.u32 %0, %1; }"}, word), "%1", "1 operand");
  EXPECT_MISTAKE(f.append(Unchecked{"{ trap;"}), "must end with }");
  EXPECT_MISTAKE(f.when(flag).append(Unchecked{"{ trap; }"}), "cannot have a guard");
  EXPECT_EQ(module.text(), before);
}

TEST_F(BuilderMistakes, InADeclarationAreNamed) {
  const std::array<std::byte, 8> bytes{};
  EXPECT_MISTAKE(module.kernel("k"), "declared twice");
  EXPECT_MISTAKE(module.kernel("second", {{"p", u32}, {"p", u32}}), "declared twice");
  EXPECT_MISTAKE(module.kernel("second", {{"k", u32}}), "declared twice");
  const Function second = module.kernel("second", {{"p", u32}});
  module.kernel("third", {{"p", u32}});
  EXPECT_MISTAKE(second.variable(Space::local, {"p"}), "declared twice");
  EXPECT_MISTAKE(module.variable(Space::global, {"p"}), "declared twice");
  EXPECT_MISTAKE(module.kernel("9lives"), "is no name");
  EXPECT_MISTAKE(module.kernel("wide", {}, {.block = {64, 64}}), "1024 threads");
  EXPECT_MISTAKE(module.kernel("crowded", {}, {.min_blocks_per_multiprocessor = 2}),
                 "needs a block");
  EXPECT_MISTAKE(module.variable(Space::local, {"x"}), "a function must declare it");
  EXPECT_MISTAKE(module.variable(Space::global, {"x", u32, 1, 3}), "no power of two");
  EXPECT_MISTAKE(module.variable(Space::global, {"x", u32, 1, 0, bytes}), "too many initial bytes");
  EXPECT_MISTAKE(f.variable(Space::global, {"x"}), "the module must declare it");
  EXPECT_MISTAKE(f.variable(Space::shared, {"x", pred}), "predicate");
  EXPECT_MISTAKE(f.argument<u32>("m"), "has no parameter");
  EXPECT_MISTAKE(f.argument<f32>("n"), ".f32 register");
  EXPECT_MISTAKE(Module("a", {.target = "hopper"}), "is no target");
}

TEST_F(BuilderMistakes, WithLabelsAreNamed) {
  const Label placed = f.new_label(), missing = f.new_label("missing");
  f.place(placed);
  EXPECT_MISTAKE(f.place(placed), "placed twice");
  f.append("bra", missing);
  EXPECT_ERROR(BuildError, module.text(), std::to_string(__LINE__ - 4), "$missing", "never placed");
}

TEST_F(BuilderMistakes, IncludeAnotherFunctionsOperand) {
  EXPECT_MISTAKE(module.kernel("other").append("mov.u32", word, 1), "belongs to another function");
  const Operand foreign = Module().variable(Space::global, {"x", u32});
  EXPECT_MISTAKE(f.append("ld.global.u32", word, address(foreign)), "another function or module");
}

TEST_F(BuilderMistakes, IncludeAnInstructionThatAFixedTargetLacks) {
  const Function old = Module("old.ptx", {.target = "sm_70"}).kernel("k");
  EXPECT_MISTAKE(old.append("cp.async.wait_all"), "sm_80");
  EXPECT_MISTAKE(old.append(Unchecked{"wgmma.fence.sync.aligned", 80, "sm_90a"}), "sm_90a");
}

}  // namespace
}  // namespace cukiln::builder
