// The host's cost of a checked launch beside cuLaunchKernel's, on one stream.

#include <cukiln/cukiln.hpp>

#include "measure.hpp"
#include "runtime/device/context.hpp"

namespace ck = cukiln;

int main() {
  const auto device = ck::Device::gpu();
  const auto saxpy = device.kernel(ck::Input::file("examples/kernels/saxpy.cu"), "saxpy<float>");
  const auto traced = device.kernel(
      [](ck::Value<float> a, ck::Pointer<const float> x, ck::Pointer<float> y, ck::Value<int> n) {
        const auto i = ck::global_index().x;
        CK_IF (i < n) y[i] += a * x[i];
      });
  const ck::Stream stream(device);
  int n = 256;
  float a = 2;
  const auto x = device.zeros<float>(n), y = device.zeros<float>(n);

  const ck::runtime::Context& context = ck::runtime::state_of(device);
  const ck::runtime::Context::Current current(context);
  auto x_address = x.pointer(), y_address = y.pointer();
  void* parameters[] = {&a, &x_address, &y_address, &n};
  auto* const function = saxpy.native();
  auto* const native_stream = stream.native();
  ck::Arguments list;
  list.add(a).add(x).add(y).add(n);
  const ck::LaunchConfig config{.block = 256, .stream = stream};

  // Few enough that the driver's queue never fills.
  constexpr int launches = 500;
  const auto each = [&](auto launch) {
    return [&stream, launch] {
      stream.wait();
      return ck::bench::seconds_of([&] {
               for (int i = 0; i < launches; ++i) launch();
             }) /
             launches;
    };
  };
  const auto times = ck::bench::medians(
      {each([&] {
         context.table.cuLaunchKernel(function, 1, 1, 1, 256, 1, 1, 0, native_stream, parameters,
                                      nullptr);
       }),
       each([&] { saxpy.launch(config, a, x, y, n); }),
       each([&] { saxpy.launch(ck::cover(n, stream), a, x, y, n); }),
       each([&] { saxpy.launch(config, list); }), each([&] { traced.launch(config, a, x, y, n); }),
       each([&] { device.parallel_for(n, [&](auto i) { y[i] += a * x[i]; }, stream); })},
      201, 5);
  ck::bench::report("checked launch", times[1], "cuLaunchKernel", times[0], 1.05);
  ck::bench::report("checked launch with cover(n)", times[2], "cuLaunchKernel", times[0], 1.05);
  ck::bench::report("checked launch from a list", times[3], "cuLaunchKernel", times[0], 1.05);
  ck::bench::report("a lambda that is traced once", times[4], "cuLaunchKernel", times[0], 1.05);
  ck::bench::report("parallel_for, repeated", times[5], "cuLaunchKernel", times[0], 1.5);
}
