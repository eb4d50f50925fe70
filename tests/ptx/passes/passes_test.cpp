#include "ptx/passes/passes.hpp"

#include <gmock/gmock.h>

#include "ptx/parse.hpp"
#include "ptx/print.hpp"
#include "ptx/verify.hpp"
#include "support/format.hpp"

namespace cukiln::ptx {
namespace {

/// The optimised instructions of a body, in which %a, %b, %p and %d begin unknown.
std::string optimized(const std::string& body) {
  Module module = parse(
      ".version 8.0\n.target sm_80\n.address_size 64\n"
      ".func f(.reg .s32 %a, .reg .s32 %b, .reg .pred %p, .reg .u64 %d) {\n"
      ".reg .s32 %x, %y, %z; .reg .pred %q; .reg .f32 %f; .reg .u64 %w;\n" +
          body + "}",
      "test.ptx");
  optimize(module);
  verify(module);
  const Function& function = module.functions[0];
  std::vector<std::string> lines;
  for (const Instruction& instruction : function.instructions) {
    if (is_executable(instruction.opcode))
      lines.push_back(print(module, function, instruction) + ';');
    if (instruction.opcode == Opcode::label)
      lines.push_back(function.labels[function.operands_of(instruction)[0].index] + ':');
  }
  return joined(lines, " ");
}

void expect_unchanged(const std::string& body) { EXPECT_EQ(optimized(body), body); }

TEST(ConstantFolding, ComputesIntegersAsTheirTypeSays) {
  for (const auto& [instruction, result] :
       std::initializer_list<std::pair<std::string, std::string>>{
           {"add.s32 %x, 2147483647, 1", "-2147483648"},
           {"mad.lo.s32 %x, -3, 4, 5", "-7"},
           {"shr.s32 %x, -8, 40", "-1"},
           {"shr.u32 %x, -8, 28", "15"},
           {"shl.b32 %x, 1, 32", "0"},
           {"min.u32 %x, -1, 2", "2"},
           {"min.s32 %x, -1, 2", "-1"},
           {"div.u32 %x, -2, 2", "2147483647"},
           {"cvt.s32.s8 %x, 200", "-56"},
           {"setp.lt.u32 %q, -1, 0; selp.s32 %x, 1, 2, %q", "2"}}) {
    EXPECT_EQ(optimized(instruction + "; st.s32 [%d], %x;"), "st.s32 [%d], " + result + ';')
        << instruction;
  }
}

TEST(ConstantFolding, LeavesToTheDeviceWhatPtxLeavesOpen) {
  expect_unchanged("div.s32 %x, 1, 0; st.s32 [%d], %x;");
  expect_unchanged("add.sat.s32 %x, 2147483647, 1; st.s32 [%d], %x;");
  expect_unchanged("add.f32 %f, 0f80000000, 0f00000000; st.f32 [%d], %f;");
}

TEST(ConstantFolding, SeesThroughCopiesAndNeutralOperands) {
  EXPECT_EQ(optimized("mov.s32 %x, %a; mul.lo.s32 %y, 1, %x; add.s32 %z, %y, 0; st.s32 [%d], %z;"),
            "st.s32 [%d], %a;");
}

TEST(ConstantFolding, ForgetsWhatMayHaveChanged) {
  expect_unchanged("mov.s32 %x, %a; add.s32 %a, %a, 1; st.v2.s32 [%d], {%x, %a};");
  expect_unchanged("mov.s32 %x, 1; @%p mov.s32 %x, 2; st.s32 [%d], %x;");
  expect_unchanged("mov.s32 %x, 1; L: st.s32 [%d], %x; add.s32 %x, %x, 1; @%p bra L;");
}

TEST(ConstantFolding, DecidesBranches) {
  EXPECT_EQ(optimized("setp.eq.s32 %q, 1, 1; @%q bra L; st.s32 [%d], 1; L: @!%q st.s32 [%d], 2; "
                      "st.s32 [%d], 3;"),
            "st.s32 [%d], 3;");
}

TEST(CommonSubexpressions, AreComputedOnce) {
  EXPECT_EQ(
      optimized(
          "add.s32 %x, %a, %b; mov.s32 %z, %a; add.s32 %y, %z, %b; st.v2.s32 [%d], {%x, %y};"),
      "add.s32 %x, %a, %b; st.v2.s32 [%d], {%x, %x};");
}

TEST(CommonSubexpressions, AreNotThoseThatMayDiffer) {
  const std::string use = " st.v2.s32 [%d], {%x, %y};";
  expect_unchanged("add.s32 %x, %a, %b; neg.s32 %a, %a; add.s32 %y, %a, %b;" + use);
  expect_unchanged("add.s32 %x, %a, %b; neg.s32 %x, %x; add.s32 %y, %a, %b;" + use);
  expect_unchanged("ld.s32 %x, [%d]; st.s32 [%d], 1; ld.s32 %y, [%d];" + use);
  expect_unchanged("mov.u32 %x, %clock; mov.u32 %y, %clock;" + use);
  expect_unchanged("@%p bra L; add.s32 %x, %a, %b; L: add.s32 %y, %a, %b;" + use);
}

TEST(DeadCode, GoesAlsoWhereALoopCarriesIt) {
  EXPECT_EQ(
      optimized("ld.s32 %x, [%d]; L: add.s32 %x, %x, %y; neg.s32 %y, %x; @%p bra L; ret; trap;"),
      "L: @%p bra L; ret;");
}

TEST(DeadCode, IsNotWhatALoopHandsOnToAStore) {
  expect_unchanged(
      "L: st.s32 [%d], %x; neg.s32 %x, %y; neg.s32 %y, %z; neg.s32 %z, %a; @%p bra L;");
}

TEST(DeadCode, IsNotWhatHasAnEffect) {
  expect_unchanged(
      "ld.volatile.s32 %x, [%d]; atom.add.s32 %y, [%d], 1; shfl.sync.up.b32 %z, %a, 1, 0, -1;");
  expect_unchanged("add.cc.s32 %x, %a, %b; addc.s32 %y, %a, %b; st.s32 [%d], %y;");
  expect_unchanged("mov.s32 %x, 1; frob.s32 %y, %x;");
}

}  // namespace
}  // namespace cukiln::ptx
