#include "ptx/interface.hpp"

#include <gmock/gmock.h>

#include "ptx/helpers.hpp"

namespace cukiln::ptx::test {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;

Interface interface_of(std::string_view declarations) {
  return read_interface(module_text(declarations), "a.ptx");
}

TEST(Interface, GivesVersionAndTarget) {
  const Interface interface = read_interface(".version 8.7\n.target debug, sm_90a\n", "a.ptx");
  EXPECT_EQ(interface.version, 87);
  EXPECT_EQ(interface.target, "sm_90a");
}

TEST(Interface, DescribesAKernelsParametersAndBlock) {
  const Interface interface = interface_of(R"(
    .visible .entry k(.param .u64 .ptr .global .align 16 p, .param .align 8 .b8 s[24],
                      .param .f32 x) .reqntid 32, 4 .minnctapersm 2 { ret; })");
  ASSERT_EQ(interface.functions.size(), 1U);
  const Interface::Function& kernel = interface.functions[0];
  EXPECT_TRUE(kernel.is_kernel && kernel.is_defined);
  EXPECT_EQ(kernel.linkage, Interface::Linkage::visible);
  EXPECT_THAT(kernel.parameters, ElementsAre(FieldsAre("p", "u64", 8, 8, false, true),
                                             FieldsAre("s", "b8", 24, 8, true, false),
                                             FieldsAre("x", "f32", 4, 4, false, false)));
  EXPECT_THAT(kernel.required_block, ElementsAre(32, 4, 1));
  EXPECT_THAT(kernel.max_block, ElementsAre(0, 0, 0));
}

TEST(Interface, MergesDeclarationsOfOneName) {
  const Interface interface = interface_of(R"(.weak .func f();
    .extern .global .u32 v[];
    .weak .func f() { ret; }
    .visible .global .u32 v[] = {1, 2, 3};
    .func g(); .alias g, f;)");
  ASSERT_EQ(interface.functions.size(), 2U);
  EXPECT_EQ(interface.functions[0].linkage, Interface::Linkage::weak);
  EXPECT_EQ(interface.functions[0].line, 6);
  EXPECT_TRUE(interface.functions[1].is_defined);
  EXPECT_THAT(interface.variables,
              ElementsAre(FieldsAre("v", Interface::Linkage::visible,
                                    Interface::Variable::Space::global, 12, false, 7)));
}

TEST(Interface, KnowsWhichImportsAreUsed) {
  const Interface interface = interface_of(R"(
    .extern .func called(); .extern .func listed(); .extern .func add();
    .global .u64 table[2] = {listed, 0};
    .entry k() { add.u32 %r1, %r1, 1; /* add */ { call called, (); } }
    .section .debug_info { .b64 add })");
  EXPECT_TRUE(interface.functions[0].is_referenced);
  EXPECT_TRUE(interface.functions[1].is_referenced);
  EXPECT_FALSE(interface.functions[2].is_referenced);
}

TEST(Interface, PassesOverWhatANewerPtxMayAdd) {
  const Interface interface = read_interface(R"(.version 19.9 .target sm_300f
    .novelty 1, "two" (3)
    .block { .entry hidden() }
    .global .fancy(7) .b256 wide[2];
    .entry k(.param .f32x2 .restrict pair) .tuning 1, 2 .flag { frob.z ^[%r1 <- 3] # x; })",
                                             "a.ptx");
  EXPECT_EQ(interface.version, 199);
  EXPECT_EQ(interface.variables.at(0).size, 64U);
  ASSERT_EQ(interface.functions.size(), 1U);
  EXPECT_EQ(interface.functions[0].parameters.at(0).size, 8U);
}

TEST(Interface, AcceptsAByteOrderMarkAnyCommentAndATerminator) {
  const std::string text = "\xEF\xBB\xBF// one \xE2\x80\x94 two\n" + module_text(".entry k() {}");
  EXPECT_EQ(read_interface(text + '\0', "a.ptx").functions.size(), 1U);
}

TEST(Interface, SaysWhenTheTextIsNotPtx) {
  EXPECT_THAT(message_of([] { read_interface("\n<!DOCTYPE html>", "page.ptx"); }),
              HasSubstr("page.ptx:2:1: not PTX"));
  EXPECT_THAT(message_of([] { read_interface("", "a.ptx"); }), HasSubstr("empty"));
}

TEST(Interface, PointsAtTheBodyThatATruncationLeftOpen) {
  EXPECT_EQ(message_of([] { interface_of(".entry k() { mov.u32 %r1,"); }),
            "a.ptx:4:12: the text ends before this '{' is closed");
}

}  // namespace
}  // namespace cukiln::ptx::test
