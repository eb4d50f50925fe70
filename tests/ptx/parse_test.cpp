#include "ptx/parse.hpp"

#include <gmock/gmock.h>

#include <bit>

#include "ptx/cases.hpp"
#include "ptx/helpers.hpp"
#include "ptx/print.hpp"
#include "support/format.hpp"

namespace cukiln::ptx::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::StartsWith;

Function body_of(const std::string& statements) {
  return checked(module_text(".entry k() {\n" + statements + "}")).functions.at(0);
}

std::vector<Instruction> executable(const Function& function) {
  std::vector<Instruction> found;
  for (const Instruction& instruction : function.instructions) {
    if (is_executable(instruction.opcode)) found.push_back(instruction);
  }
  return found;
}

std::uint64_t constant_bits(const std::string& expression, Type type = Type::b64) {
  const Function function =
      body_of(formatted(".reg .{0} x; mov.{0} x, {1};", name(type), expression));
  return literal_bits(function.operands.back(), type);
}

TEST(Parse, TakesWhatPtxasAccepts) {
  for (const Case& test : accepted_cases()) EXPECT_EQ(problem_with(test.text), "") << test.comment;
}

TEST(Parse, TakesWhatCompilersAndPeopleWrite) {
  const std::vector<Case> samples = sample_modules();
  ASSERT_FALSE(samples.empty());
  for (const Case& sample : samples) {
    const Module module = checked(sample.text);
    for (const Function& function : module.functions) {
      for (const Instruction& instruction : function.instructions) {
        EXPECT_NE(instruction.opcode, Opcode::unknown)
            << sample.comment << ": " << mnemonic(function, instruction);
      }
    }
  }
}

TEST(Parse, NamesTheFileLineColumnAndCauseOfEachError) {
  for (const Case& test : refused_cases()) {
    EXPECT_THAT(problem_with(test.text),
                AllOf(StartsWith(formatted("a.ptx:{}:{}: ", test.line, test.column)),
                      HasSubstr(test.comment)));
  }
}

TEST(Parse, QuotesTheLineInAnErrorsDetails) {
  for (const std::string line : {"\tmov.u32 %r, 1;", "\t\t\t\t\t\t\t\t\tret 1;"}) {
    try {
      checked(module_text(".entry k() {\r\n" + line + "\r\n}"));
      ADD_FAILURE() << line;
    } catch (const BuildError& error) {
      EXPECT_THAT(error.details(), FieldsAre(0, "a.ptx", 5, 10, line, ""));
    }
  }
}

TEST(Parse, SplitsAnInstructionIntoItsParts) {
  const Function function = body_of(
      ".reg .pred p; .reg .b32 %r<9>; .reg .b64 a;\n"
      "  @!p ld.global.nc.v2.u32 {%r7, %r3}, [a+-8];");
  ASSERT_EQ(function.instructions.size(), 1U);
  const Instruction& load = function.instructions[0];
  EXPECT_EQ(load.opcode, Opcode::ld);
  EXPECT_THAT(std::vector(load.modifiers.begin(), load.modifiers.end()),
              ElementsAre(Modifier::global, Modifier::nc, Modifier::v2));
  EXPECT_EQ(load.types[0], Type::u32);
  EXPECT_TRUE(load.guard && load.guard.is_negated);
  EXPECT_THAT(load.position, FieldsAre(6, 3));

  const auto operands = function.operands_of(load);
  const auto loaded = function.elements(operands[0]);
  EXPECT_EQ(function.registers[loaded[0].index].number, 7U);
  EXPECT_EQ(function.registers[loaded[1].index].number, 3U);
  EXPECT_TRUE(operands[1].is_address);
  EXPECT_EQ(operands[1].value, -8);
}

TEST(Parse, GivesNoEntryToRegistersThatAreOnlyDeclared) {
  EXPECT_EQ(body_of(".reg .b32 %r<2000000000>; mov.b32 %r1999999999, 0;").registers.size(), 1U);
}

TEST(Parse, ResolvesANameToItsInnermostDeclaration) {
  const Function function =
      body_of(".reg .u32 x; a: { .reg .u64 x; mov.u64 x, 1; bra a; a: } mov.u32 x, 1; bra a;");
  const std::vector<Instruction> code = executable(function);
  const auto first_index = [&](int i) { return function.operands_of(code.at(i))[0].index; };
  EXPECT_EQ(function.registers[first_index(0)].type, Type::u64);
  EXPECT_EQ(first_index(1), 1U);
  EXPECT_EQ(function.registers[first_index(2)].type, Type::u32);
  EXPECT_EQ(first_index(3), 0U);
}

TEST(Parse, EvaluatesConstantsByTheRulesOfTheIsa) {
  EXPECT_EQ(constant_bits("0x10 + 010 + 0b10 + 10"), 36U);
  EXPECT_EQ(constant_bits("1 + 2 * 3 << 1 | 1"), 15U);
  EXPECT_EQ(constant_bits("-8 >> 1"), std::uint64_t(-4));
  EXPECT_EQ(constant_bits("(.u64) -8 >> 60"), 15U);
  EXPECT_EQ(constant_bits("-1 < 0"), 1U);
  EXPECT_EQ(constant_bits("-1 < 0U"), 0U);
  EXPECT_EQ(constant_bits("-7 / 2"), std::uint64_t(-3));
  EXPECT_EQ(constant_bits("0 ? 1 : 0 ? 2 : WARP_SZ"), 32U);
  EXPECT_EQ(constant_bits("0.1", Type::f32), std::bit_cast<std::uint32_t>(0.1F));
  EXPECT_EQ(constant_bits("1.0 / -4.0", Type::f64), std::bit_cast<std::uint64_t>(-0.25));
  EXPECT_EQ(constant_bits("0f7FA00001", Type::f32), 0x7FA00001U);
}

TEST(Parse, LaysOutInitialisersInLittleEndianOrder) {
  const Module module = checked(
      module_text(".global .s16 a[4] = {0x0102, -2};\n.global .u64 b[] = {7, generic(a)+2};"));
  EXPECT_EQ(module.variables[0].size(), 8U);
  EXPECT_THAT(module.variables[0].initial_bytes, ElementsAre(2, 1, 0xFE, 0xFF));
  EXPECT_EQ(module.variables[1].size(), 16U);
  const Operand target{.kind = Operand::Kind::global, .index = 0, .value = 2};
  EXPECT_THAT(module.variables[1].relocations, ElementsAre(FieldsAre(8, target, true, -1)));
}

TEST(Parse, FollowsInlinedSourceLocations) {
  const Function function =
      body_of("ret; .loc 1 20 5\n.loc 2 7 3, function_name $f, inlined_at 1 20 5\nret; ret;");
  const std::vector<Instruction> code = executable(function);
  EXPECT_EQ(code[0].location, no_index);
  EXPECT_EQ(code[1].location, code[2].location);
  const Location& inner = function.locations.at(code[1].location);
  EXPECT_THAT(inner, FieldsAre(2, 7, 3, testing::_, "$f"));
  EXPECT_THAT(function.locations.at(inner.inlined_at), FieldsAre(1, 20, 5, no_index, ""));
}

TEST(Parse, KeepsAnUnknownInstructionAsText) {
  const std::string text = "future.op::x.b32 {a, b}, [c, {d}]";
  const Function function = body_of(".reg .pred p; @p " + text + ";");
  EXPECT_EQ(function.instructions.at(0).opcode, Opcode::unknown);
  EXPECT_EQ(mnemonic(function, function.instructions[0]), "future.op::x.b32");
  EXPECT_EQ(print({}, function, function.instructions[0]), "@p " + text);
}

TEST(Parse, PassesOverAByteOrderMarkAndATerminator) {
  const std::string text = module_text(".entry k() { ret; }");
  EXPECT_TRUE(checked("\xEF\xBB\xBF" + text + '\0') == checked(text));
}

TEST(Parse, RefusesDeepNestingRatherThanOverflowTheStack) {
  const auto repeated = [](char c) { return std::string(100'000, c); };
  EXPECT_THAT(problem_with(module_text(".entry k() " + repeated('{'))), HasSubstr("too deeply"));
  EXPECT_THAT(problem_with(module_text(".global .u32 a = " + repeated('('))),
              HasSubstr("too deeply"));
  EXPECT_THAT(problem_with(module_text(".global .u32 a = " + repeated('~'))),
              HasSubstr("too deeply"));
}

TEST(Parse, RefusesSizesThatItCannotHold) {
  EXPECT_THAT(problem_with(module_text(".global .b64 a[4294967296][4294967296];")),
              HasSubstr("'a' is too large"));
  EXPECT_THAT(problem_with(module_text(".global .b8 a<4000000000>;")),
              HasSubstr("too many numbered names"));
}

TEST(Parse, RefusesParametersInABodyRatherThanMisreadThem) {
  EXPECT_THAT(problem_with(".version 1.3 .target sm_13 .entry k { .param .u32 n; exit; }"),
              HasSubstr("before PTX 1.4"));
}

TEST(Parse, EscapesUnprintableTextInAMessage) {
  EXPECT_THAT(problem_with(module_text("\x1b[2J")), HasSubstr("'\\x1b'"));
}

constexpr const char* newer_module = R"(.version 9.9
.target sm_135f
.address_size 64
.file 1 "a.py"
.novel_section { .entry_list 1, 2 }
.func helper();
.global .novel .b256 wide;
.global .u64 table[2] = {novel(helper), 0};
.entry known() .language "cuda c++" .minperctamemory 64 {
  .loc 1 2 3
  .loc_intermediate 1 7 1
  ret;
}
.entry attribute(.param .novel .u32 n) .novel_bound 4 { ret; }
.entry statements() {
  .reg .b32 a;
  mov.u32 a, %novel;
  .novel_hint 1 2
  add.u32 a, a, <wide>;
  bra nowhere;
}
.nv_intermediate_source_section { .code_block {
.source_begin
an " odd { text
.source_end
} }
)";

TEST(LenientParse, KeepsEachDefectToItsOwner) {
  const Module module = parse_leniently(newer_module, "a.ptx");
  const auto defect = [](const auto& owner) {
    return message_of([&] {
      if (owner.defect) std::rethrow_exception(owner.defect);
    });
  };
  ASSERT_EQ(module.functions.size(), 4U);
  EXPECT_THAT(defect(module.variables.at(0)), AllOf(StartsWith("a.ptx:7:"), HasSubstr(".novel")));
  EXPECT_THAT(defect(module.variables.at(1)), AllOf(StartsWith("a.ptx:8:"), HasSubstr("novel")));
  EXPECT_EQ(defect(module.functions[1]), "");
  EXPECT_THAT(defect(module.functions[2]), AllOf(StartsWith("a.ptx:14:"), HasSubstr(".novel")));
  EXPECT_THAT(defect(module.functions[3]), AllOf(StartsWith("a.ptx:17:"), HasSubstr("%novel")));
  EXPECT_THAT(references_of(module.functions[3]), testing::SizeIs(1));
}

TEST(LenientParse, PrintsWhatItDoesNotKnowAsItWasWritten) {
  const std::string printed = print(parse_leniently(newer_module, "a.ptx"));
  for (const char* part :
       {".version 9.9", ".novel_section { .entry_list 1, 2 }", ".global .novel .b256 wide;",
        "= {novel(helper), 0};", ".language \"cuda c++\"", ".param .novel .u32 n", ".novel_bound 4",
        "mov.u32 a, %novel;", ".novel_hint 1 2\n", "add.u32 a, a, <wide>;", "bra nowhere;",
        "an \" odd { text"}) {
    EXPECT_THAT(printed, HasSubstr(part));
  }
}

}  // namespace
}  // namespace cukiln::ptx::test
