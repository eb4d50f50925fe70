// Linking, and what is refused before a kernel starts.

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

}  // namespace
}  // namespace cukiln::test
