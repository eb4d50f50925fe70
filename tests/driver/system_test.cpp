#include "driver/system.hpp"

#include <cukiln/device.hpp>
#include <cukiln/log.hpp>

#include "driver/checked.hpp"
#include "support/devices.hpp"
#include "support/errors.hpp"
#include "support/scratch.hpp"

namespace cukiln {
namespace {

using test::has_all;
using test::ScopedVariable;

std::string fake_driver() { return test::sibling_program("libfake_driver.so"); }

DriverInfo fake_with(const char* variable, const char* value) {
  const ScopedVariable setting(variable, value);
  return driver::load_system(fake_driver()).info;
}

TEST(Driver, ThatIsMissingSaysWhereItWasSought) {
  const DriverInfo info = driver::load_system("libabsent.so.1").info;
  EXPECT_FALSE(info.is_broken);
  EXPECT_TRUE(has_all(info.problem, {"libabsent.so.1", "LD_LIBRARY_PATH"}));
}

TEST(Driver, WithoutAGpuIsNotBroken) {
  for (const DriverInfo& info : {fake_with("FAKE_cuInit", "100"), fake_with("FAKE_GPUS", "0")}) {
    EXPECT_FALSE(info.is_broken);
    EXPECT_TRUE(has_all(info.problem, {"GPU"}));
  }
}

TEST(Driver, ThatFailsIsBrokenAndGivesTheCure) {
  const test::Scratch scratch;
  const std::vector<std::pair<DriverInfo, std::string>> failures{
      {fake_with("FAKE_cuInit", "803"), "reboot"},
      {fake_with("FAKE_cuInit", "999"), "nvidia-smi"},
      {fake_with("FAKE_cuDriverGetVersion", "34"), "stub"},
      {fake_with("FAKE_VERSION", "11080"), "11.8"},
      {driver::load_system(scratch.write("libcuda.so.1", "no library")).info, "does not load"},
      {driver::load_system("libm.so.6").info, "cuInit"}};
  for (const auto& [info, words] : failures) {
    EXPECT_TRUE(info.is_broken) << words;
    EXPECT_TRUE(has_all(info.problem, {words}));
  }
}

TEST(Driver, ThatLacksAnOptionalFunctionServesAndNamesItWhenItIsCalled) {
  const driver::System system = driver::load_system(fake_driver());
  std::vector<std::string> warnings;
  set_log_hook([&](LogLevel, std::string_view message) { warnings.emplace_back(message); });
  CUgraph graph = nullptr;
  EXPECT_EQ(system.usable_table().cuGraphCreate(&graph, 0), CUDA_ERROR_NOT_SUPPORTED);
  EXPECT_ERROR(DeviceError, driver::Checked(system.table).cuGraphCreate(&graph, 0),
               "cannot make a graph", "CUDA_ERROR_NOT_SUPPORTED");
  set_log_hook({});
  EXPECT_THAT(warnings, testing::Each(testing::HasSubstr("cuGraphCreate")));
  EXPECT_EQ(warnings.size(), 2U);
}

/// Runs `body` in a process whose libcuda.so.1 is the fake one.
void with_fake_driver(const char* init_status, const std::function<void()>& body) {
  const test::Scratch scratch;
  scratch.write("libcuda.so.1", read_file(fake_driver()));
  const ScopedVariable path("LD_LIBRARY_PATH", scratch.path());
  const ScopedVariable status("FAKE_cuInit", init_status);
  const ScopedVariable choice("CUKILN_DEVICE", std::nullopt);
  test::in_new_process(body);
}

TEST(AutomaticDevice, IsAnErrorIfTheDriverIsBroken) {
  with_fake_driver("803", [] {
    EXPECT_ERROR(DeviceError, Device::automatic(), "reboot");
    const ScopedVariable choice("CUKILN_DEVICE", "cpu");
    EXPECT_TRUE(Device::automatic().info().is_cpu);
  });
}

TEST(AutomaticDevice, IsTheCpuIfThereIsNoGpuAndSaysSoOnce) {
  with_fake_driver("100", [] {
    std::vector<std::string> notices;
    set_log_hook([&](LogLevel, std::string_view message) { notices.emplace_back(message); });
    EXPECT_TRUE(Device::automatic().info().is_cpu);
    EXPECT_TRUE(Device::automatic().info().is_cpu);
    EXPECT_THAT(notices, testing::ElementsAre(testing::HasSubstr("using the CPU device")));
    EXPECT_ERROR(DeviceError, Device::gpu(), "GPU");
    set_log_hook({});
  });
}

TEST(AutomaticDevice, RefusesASettingThatNamesNoDevice) {
  for (const char* id : {"tpu", "gpu:", "gpu:-1", "gpu:0x"}) {
    const ScopedVariable choice("CUKILN_DEVICE", id);
    EXPECT_ERROR(ArgumentError, Device::automatic(), "CUKILN_DEVICE", id);
  }
}

}  // namespace
}  // namespace cukiln
