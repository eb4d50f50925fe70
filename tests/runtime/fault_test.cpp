#include <cukiln/log.hpp>

#include "runtime/device/context.hpp"
#include "runtime/kernels.hpp"
#include "support/scratch.hpp"

namespace cukiln::test {
namespace {

CUKILN_TEST_WITH_KERNELS(Faults);

TEST_P(Faults, LaterCallsNameTheFirstFault) {
  in_new_process([] {
    const Buffer<int> values = device().upload({1});
    const Kernel add = kernel("add");
    kernel("poke").launch({}, nullptr);
    const auto first = thrown_by<FaultError>([] { device().wait(); });
    EXPECT_TRUE(has_all(first.what(), {"poke"}));
    EXPECT_EQ(first.details().status, static_cast<int>(CUDA_ERROR_ILLEGAL_ADDRESS));
    EXPECT_ERROR(FaultError, values.download(), "earlier fault", first.what());
    EXPECT_ERROR(FaultError, add.launch({}, values, 1, 1), "earlier fault", first.what());
    EXPECT_ERROR(FaultError, device().allocate<int>(1), "earlier fault", first.what());
  });
}

TEST_P(Faults, AnAssertionGivesItsTextAndPlace) {
  in_new_process(
      [] {
        device()
            .kernel(Input::cuda("\n__global__ void k(int n) { assert(n > 0); }", "sure.cu"))
            .launch({}, 0);
        const auto error = thrown_by<FaultError>([] { device().wait(); });
        EXPECT_EQ(error.details().status, static_cast<int>(CUDA_ERROR_ASSERT));
        std::cerr << error.what();
      },
      "sure.cu:2.*n > 0|n > 0.*sure.cu:2");
}

TEST_P(Faults, AFaultThatNothingWaitedForIsLogged) {
  in_new_process(
      [] {
        const Device own = Device::named(GetParam(), {.private_context = true});
        own.kernel(common_kernels(), "poke").launch({}, nullptr);
      },
      "poke");
}

TEST_P(Faults, ADriverErrorCarriesItsStatusAndPoisonsNothing) {
  driver::Table failing = table();
  failing.cuEventCreate = [](auto...) { return CUDA_ERROR_OUT_OF_MEMORY; };
  const Device own = runtime::open_device(failing, 0, {});
  const auto error = thrown_by<DeviceError>([&] { own.default_stream().record(); });
  EXPECT_TRUE(has_all(error.what(), {"create an event", "CUDA_ERROR_OUT_OF_MEMORY"}));
  EXPECT_EQ(error.details().status, 2);
  EXPECT_EQ(own.upload({1}).download()[0], 1);
}

TEST_P(Faults, TroubleFromOutsideLosesTheDeviceAndBlamesNoKernel) {
  driver::Table failing = table();
  failing.cuEventCreate = [](auto...) { return CUDA_ERROR_MPS_CLIENT_TERMINATED; };
  const Device own = runtime::open_device(failing, 0, {});
  const auto first = thrown_by<FaultError>([&] { own.default_stream().record(); });
  EXPECT_TRUE(has_all(first.what(), {"was lost", "CUDA_ERROR_MPS_CLIENT_TERMINATED"}));
  EXPECT_THAT(first.what(), testing::Not(testing::HasSubstr("kernel")));
  EXPECT_ERROR(FaultError, own.default_stream().record(), "earlier fault", first.what());
}

TEST_P(Faults, ADestructorLogsWhatItCannotThrow) {
  driver::Table failing = table();
  failing.cuEventDestroy = [](CUevent event) {
    table().cuEventDestroy(event);
    return CUDA_ERROR_UNKNOWN;
  };
  std::string warnings;
  set_log_hook([&](LogLevel, std::string_view message) { warnings += message; });
  runtime::open_device(failing, 0, {}).default_stream().record();
  set_log_hook({});
  EXPECT_TRUE(has_all(warnings, {"destroy an event", "CUDA_ERROR_UNKNOWN"}));
}

}  // namespace
}  // namespace cukiln::test
