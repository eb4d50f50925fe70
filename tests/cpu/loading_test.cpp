// Linking, and what is refused before a kernel starts.

#include <cukiln/build.hpp>

#include "cpu/running.hpp"

namespace cukiln::test {
namespace {

Kernel load(const Input& input) { return Device::cpu().kernel(input); }

/// A unit whose function `name` gives its own `secret`, plus the weak `common`.
Input unit_with(const std::string& name, int secret) {
  return ptx_module(".global .u32 secret = " + std::to_string(secret) + R"(;
    .weak .global .u32 common = 0;
    .func (.reg .b32 value) helper() { ld.global.u32 value, [secret]; ret; }
    .visible .func (.param .b32 result) )" +
                        name + R"(() {
      .reg .b32 value, count;
      call (value), helper;
      atom.global.add.u32 count, [common], 1;
      add.u32 value, value, count;
      st.param.b32 [result], value;
      ret;
    })",
                    name + ".ptx");
}

TEST(Linking, KeepsLocalNamesApartAndMergesWeakOnes) {
  const Input caller = ptx_module(R"(
    .extern .func (.param .b32 result) first();
    .extern .func (.param .b32 result) second();
    .visible .entry k(.param .u64 out) {
      .reg .b32 a, b; .reg .b64 address; .param .b32 result;
      call (result), first;
      ld.param.b32 a, [result];
      call (result), second;
      ld.param.b32 b, [result];
      ld.param.u64 address, [out];
      st.global.v2.u32 [address], {a, b};
    })");
  const Device device = Device::cpu();
  const Buffer<int> out = device.zeros<int>(2);
  device.kernel({caller, unit_with("first", 10), unit_with("second", 20)}).launch({}, out);
  EXPECT_THAT(out.download(), ElementsAre(10, 21));
}

TEST(Loading, NamesAnInstructionThatTheDeviceLacks) {
  const Input input = Input::ptx(R"(.version 8.0 .target sm_90a .address_size 64
    .visible .entry k() {
      ret;
      wgmma.fence.sync.aligned;
    })",
                                 "hopper.ptx");
  EXPECT_ERROR(BuildError, load(input), "hopper.ptx:4:", "lacks", "wgmma.fence");
  EXPECT_EQ(thrown_by<BuildError>([&] { load(input); }).details().line, 4);
}

TEST(Loading, TakesANewerTargetWhoseInstructionsItKnows) {
  const Input input = Input::ptx(R"(.version 8.7 .target sm_120 .address_size 64
    .visible .entry k(.param .u64 out) {
      .reg .b64 address;
      ld.param.u64 address, [out];
      st.global.u32 [address], 42;
    })");
  EXPECT_THAT(run_on(Device::cpu(), input, {}, 1), ElementsAre(42));
}

TEST(Loading, TakesANewerVersionOfAKnownMajorWithItsNewTargets) {
  const Input input = Input::ptx(R"(.version 9.9 .target sm_135f .address_size 64
    .visible .entry k(.param .u64 out) {
      .reg .b64 address;
      ld.param.u64 address, [out];
      st.global.u32 [address], 42;
    })");
  EXPECT_THAT(run_on(Device::cpu(), input, {}, 1), ElementsAre(42));
}

TEST(Loading, NamesARegisterOrAFunctionThatTheDeviceLacks) {
  EXPECT_ERROR(BuildError, load(Input::ptx(R"(.version 8.0 .target sm_90 .address_size 64
    .visible .entry k() { .reg .b32 id; mov.u32 id, %clusterid.x; })")),
               ":2:", "%clusterid.x");
  EXPECT_ERROR(BuildError, load(ptx_module(R"(.extern .func cudaGraphLaunch();
    .visible .entry k() { call cudaGraphLaunch; })")),
               "test.ptx:3:", "cudaGraphLaunch");
}

TEST(Loading, RefusesMoreMemoryThanAGpuHas) {
  const auto using_array = [](const std::string& space, const std::string& size) {
    return ptx_module(".visible .entry k() { ." + space + " .b8 big[" + size +
                      "]; .reg .b16 x; ld." + space + ".u8 x, [big]; }");
  };
  EXPECT_ERROR(BuildError, load(using_array("shared", "49153")), "test.ptx:2:", "big", "49152");
  EXPECT_ERROR(BuildError, load(using_array("local", "600000")), "test.ptx:2:", "big", "524288");
  EXPECT_ERROR(BuildError, load(using_array("const", "65537")), "test.ptx:2:", "big", "65536");
  EXPECT_ERROR(Error, load(using_array("global", "1000000000000")), "memory");
}

Module module_of(const Device& device, const Input& input) {
  return device.load(build(input, device.target()));
}

constexpr const char* kernel_of_42 = R"(.visible .entry k(.param .u64 out) {
  .reg .b64 address; ld.param.u64 address, [out]; st.global.u32 [address], 42; })";

TEST(Loading, RefusesOnlyTheKernelThatUsesWhatIsUnknownOrWrong) {
  // Each is on line 2, with a word that the error must have.
  const std::vector<std::pair<std::string, std::string>> faults{
      {".entry bad() { novel.sync; }", "novel.sync"},
      {".entry bad() { .reg .b32 a; mov.u32 a, %novel; }", "%novel"},
      {".entry bad() { .reg .b32 a; add.u32 a, a; }", "add.u32"},
      {".entry bad() { .novel 3; }", ".novel"},
      {".entry bad() .novel 3 { ret; }", ".novel"},
      {".entry bad(.param .b256 wide) { ret; }", ".b256"},
      {".entry bad() { bra nowhere; }", "nowhere"},
      {".func f() { novel; } .entry bad() { call f; }", "in function f"},
      {".global .novel .u32 v; .entry bad() { st.global.u32 [v], 1; }", ".novel"},
      {".shared .b8 big[50000]; .entry bad() { st.shared.u8 [big], 1; }", "49152"},
      {".entry child() { novel; } .entry bad() { .reg .b64 a; mov.u64 a, child; }", "may launch"},
      {".func f() { novel; } .global .u64 table[1] = {f}; .entry bad() { .reg .b64 a; "
       "ld.global.u64 a, [table]; p: .callprototype _ (); call a, p; }",
       "in function f"}};
  const Device device = Device::cpu();
  for (const auto& [fault, word] : faults) {
    SCOPED_TRACE(fault);
    const Input input = Input::ptx(
        ".version 9.5 .target sm_80 .address_size 64\n" + fault + '\n' + kernel_of_42, "test.ptx");
    const Module module = module_of(device, input);
    const auto error = thrown_by<BuildError>([&] { module.kernel("bad"); });
    EXPECT_TRUE(has_all(error.what(), {"test.ptx:2:", "kernel bad", word}));
    EXPECT_EQ(error.details().line, 2);
    EXPECT_EQ(error.details().source_line, fault);
    EXPECT_THAT(run_on(device, input, {}, 1), ElementsAre(42));
  }
}

TEST(Loading, RefusesAModuleNoneOfWhoseKernelsCanRun) {
  EXPECT_ERROR(
      BuildError,
      module_of(Device::cpu(), ptx_module(".entry a() { first; }\n.entry b() { second; }")),
      "test.ptx:2:", "first", "test.ptx:3:", "second");
}

TEST(Loading, AFunctionThatOnlyAPointerFromMemoryLeadsToFaultsWhenItIsCalled) {
  const Device device = private_cpu();
  const Module module = module_of(device, ptx_module(R"(.func good() { ret; }
    .func bad() { novel; }
    .visible .global .u64 pointers[2] = {good, bad};
    .visible .entry k(.param .u64 callee) {
      .reg .b64 a; ld.param.u64 a, [callee]; p: .callprototype _ (); call a, p;
    })"));
  const auto pointers = module.global<std::uint64_t[]>("pointers").download();
  module.kernel().launch({}, pointers[0]);
  device.wait();
  module.kernel().launch({}, pointers[1]);
  EXPECT_ERROR(FaultError, device.wait(), "test.ptx:3:", "lacks the instruction novel");
}

TEST(Loading, GivesAnErrorInGeneratedPtxTheLineOfItsSource) {
  const Input source = cuda("\n__global__ void k(int* out) {\n  asm(\"novel.sync;\");\n}");
  const auto error = thrown_by<BuildError>([&] { load(source); });
  EXPECT_TRUE(has_all(error.what(), {"test.cu:3: ", "novel.sync", "of the generated PTX"}));
  EXPECT_EQ(error.details().file, "test.cu");
  EXPECT_EQ(error.details().line, 3);

  const Image without_lines = build(source, Target("compute_80"));
  EXPECT_ERROR(BuildError, Device::cpu().load(without_lines), "test.cu (as PTX):", "novel.sync");
}

}  // namespace
}  // namespace cukiln::test
