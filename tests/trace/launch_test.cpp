#include <cukiln/cache.hpp>

#include <thread>

#include "support/scratch.hpp"
#include "trace/recorder.hpp"
#include "trace/tracing.hpp"

namespace cukiln::test {
namespace {

CUKILN_TEST_TRACING(TracedLaunches);

TEST_P(TracedLaunches, CompileOnceForAThousandValuesOfAScalar) {
  const auto x = device().upload({1.0F, 2.0F}), y = device().zeros<float>(2);
  for (int k = 0; k < 1000; ++k) {
    const auto a = static_cast<float>(k);  // On its way it equals the literal, and the extent.
    device().parallel_for(2, [&](auto i) { y[i] += a * x[i] - 5; });
  }
  EXPECT_THAT(y.download(), ElementsAre(494500, 994000));
  EXPECT_EQ(built.size(), 1);
}

TEST_P(TracedLaunches, CompileOnceForAnyBufferAndExtent) {
  for (const int n : {0, 1, 33, 5000}) {
    const std::vector<int> values = each<int>(n, [](auto i) { return 2 * i; });
    for (int i = 0; i < n; ++i) ASSERT_EQ(values[i], 2 * i);
  }
  EXPECT_EQ(built.size(), 1);
}

TEST_P(TracedLaunches, CompileAgainForEachConstant) {
  for (const int k : {3, 4, 3})
    EXPECT_THAT(each<int>(1, [&](auto) { return constant(k); }), ElementsAre(k));
  EXPECT_EQ(built.size(), 2);
}

TEST_P(TracedLaunches, NeverShareAKernelBetweenLambdasThatLookAlike) {
  const auto x = device().upload({6, 3});
  // One type, one line and one size, whatever the variant.
  for (const auto& [variant, expected] :
       {std::pair(0, 3), {1, -3}, {2, 9}, {3, 0}, {4, 2}, {5, 7}}) {
    const auto body = [&, variant = variant](auto) {
      Value<int> a = x[0];
      const Value<int> b = x[1];
      if (variant < 4)
        return variant == 0 ? a - b : variant == 1 ? b - a : variant == 2 ? a + b : b % a - 3;
      instruction(variant == 4 ? "div.s32" : "max.s32", a, a + (variant - 4), b);
      return a;
    };
    EXPECT_THAT(each<int>(1, body), ElementsAre(expected));
  }
  EXPECT_EQ(built.size(), 6);
}

TEST_P(TracedLaunches, TellBuffersThatAreOneFromThoseThatAreTwo) {
  const auto x = device().upload({1}), y = device().upload({10});
  const auto add_twice = [](const Buffer<int>& to, const Buffer<int>& from) {
    device().parallel_for(1, [&](auto i) {
      to[i] += from[i];
      to[i] += from[i];
    });
  };
  add_twice(x, x);
  add_twice(x, y);
  EXPECT_THAT(x.download(), ElementsAre(24));
}

TEST_P(TracedLaunches, LetALibraryBakeItsOwnNumbersButNotItsUsers) {
  const auto out = device().allocate<int>(64);
  const auto library = [&](auto operation) {
    const auto kernel = [&] {
      with_constants([&] {
        Value<int> sum;
        for (int k = 0; k < 2000; ++k) sum += k % 2;
        out[global_index().x] = with_parameters([&] { return operation(sum); });
      });
    };
    device().launch({.grid = 2, .block = 32}, kernel, {.name = "library", .bounds = {.block = 32}});
  };
  for (const int factor : {2, 3}) library([&](auto sum) { return factor * sum; });
  EXPECT_THAT(out.download(), testing::Each(3000));
  ASSERT_EQ(built.size(), 1);
  EXPECT_TRUE(has_all(built[0], {".entry library(", ".reqntid 32"}));
}

TEST_P(TracedLaunches, ShareParametersAmongCallsOfAUsersLambda) {
  const auto body = [](auto sum) {
    for (int k = 0; k < 1000; ++k) with_parameters([&] { sum = sum + 3 + (k == 500 ? 100 : 2); });
    return sum;
  };
  EXPECT_THAT(each<int>(1, body), ElementsAre(5098));
}

TEST_P(TracedLaunches, SkipTheBodyOfAKnownKernel) {
  const auto out = device().zeros<int>(1);
  int bodies = 0;
  const auto add = [&](int amount, int times, int declared_times) {
    device().launch({}, [&] {
      const Pointer<int> sum = out;
      const Value<int> step = amount;
      constant(declared_times);
      unless_cached([&] {
        ++bodies;
        for (int k = 0; k < times; ++k) *sum += step;
      });
    });
  };
  add(1, 2, 2);
  add(10, 2, 2);
  add(100, 3, 3);
  EXPECT_THAT(out.download(), ElementsAre(322));
  EXPECT_EQ(bodies, is_gpu() ? 2 : 3);
  if (!is_gpu()) {
    EXPECT_ERROR(BuildError, add(1, 4, 3), "one prologue has led to two kernels");
  }

  for (const int value : {5, 6})
    device().launch({}, [&] { unless_cached([&] { out[0] = value; }); });
  EXPECT_THAT(out.download(), ElementsAre(6));
  EXPECT_ERROR(BuildError, device().launch({}, [] { unless_cached([] {}), barrier(); }),
               "must end the kernel");
}

TEST_P(TracedLaunches, KnowAFileByItsNameAndNotByItsAddress) {
  const auto hash_at = [](const char* file) {
    const detail::Recording recording(true);
    detail::locate({file, 1});
    return trace::Recorder::current().tape.hash({});
  };
  std::string name = "first.cpp";
  const Hash first = hash_at(name.c_str());
  EXPECT_EQ(hash_at("first.cpp"), first);
  name[0] = 'w';
  EXPECT_NE(hash_at(name.c_str()), first);
}

TEST_P(TracedLaunches, SayWhenThereAreTooManyArguments) {
  const auto body = [](auto i) {
    for (long k = 0; k < 600; ++k) i += k;
    return i;
  };
  EXPECT_ERROR(BuildError, each<int>(1, body), "602 arguments", "ck::with_constants");
}

TEST_P(TracedLaunches, VisitEachIndexOnceInTwoAndThreeDimensions) {
  // The last two are longer in y and in z than one grid can be.
  for (const Dim3 extent :
       {Dim3{37, 5}, Dim3{3, 0, 2}, Dim3{5, 9, 70}, Dim3{17, 600'000}, Dim3{17, 8, 70'000}}) {
    const long width = extent.x, height = extent.y, count = width * height * extent.z;
    const auto visits = device().zeros<char>(count);
    if (extent.z == 1) {
      device().parallel_for(extent, [&](auto& x, const auto& y) { ++visits[y * width + x]; });
    } else {
      device().parallel_for(
          extent, [&](auto x, auto y, auto z) { ++visits[(z * height + y) * width + x]; });
    }
    EXPECT_TRUE(visits.download() == std::vector<char>(count, 1)) << count;
  }
  EXPECT_ERROR(ArgumentError, device().parallel_for({4, 4}, [](auto) {}), "4 x 4 x 1", "one index");
}

TEST_P(TracedLaunches, CountPastTwoToThe32) {
  if (!is_gpu()) GTEST_SKIP() << "needs a GPU: it takes 4 GiB";
  const auto bytes = device().zeros<std::uint8_t>((1L << 32) + 3);
  device().parallel_for(bytes.size() - 1, [&](auto i) { bytes[i] += (i >> 30) + 1; });
  EXPECT_THAT(bytes.slice((1L << 31) - 1, 2).download(), ElementsAre(2, 3));
  EXPECT_THAT(bytes.slice((1L << 32) - 1).download(), ElementsAre(4, 5, 5, 0));
  EXPECT_THAT(bytes.slice(0, 1).download(), ElementsAre(1));
}

TEST_P(TracedLaunches, RunOnAStreamWhichADownloadThenWaitsFor) {
  const Stream stream(device());
  const auto out = device().zeros<int>(1);
  const auto body = [&](auto i) {
    const auto until = clock_nanoseconds() + 20'000'000;
    CK_WHILE (clock_nanoseconds() < until) sleep_nanoseconds(100'000);
    out[i] = device().upload({42})[i];  // The launch keeps this buffer alive.
  };
  device().parallel_for(1, body, stream);
  EXPECT_THAT(out.download(), ElementsAre(42));
}

TEST_P(TracedLaunches, RefuseAnotherDevicesBuffer) {
  const auto foreign = Device::cpu({.private_context = true}).zeros<int>(1);
  EXPECT_ERROR(ArgumentError, each<int>(1, [&](auto i) { return foreign[i]; }), "another Device");
}

TEST_P(TracedLaunches, TraceFromManyThreadsAtOnce) {
  std::array<std::jthread, 8> threads;
  for (int t = 0; t < 8; ++t) {
    threads.at(t) = std::jthread([t] {
      const Stream stream(device());
      const auto sum = device().zeros<int>(1);
      for (int k = 0; k < 100; ++k) {
        const auto body = [&](auto i) {
          CK_FOR (step, 0, constant(t % 4 + 1)) {
            std::this_thread::yield();
            sum[i] += k;
          }
        };
        device().parallel_for(1, body, stream);
      }
      EXPECT_THAT(sum.download(), ElementsAre(4950 * (t % 4 + 1)));
    });
  }
}

TEST_P(TracedLaunches, GiveAnOrdinaryKernelThatChecksItsArguments) {
  int traces = 0;
  const float offset = 100;
  const Kernel saxpy = device().kernel(
      [&](Value<float> a, Pointer<const float> x, Pointer<float> y, Value<int> n) {
        ++traces;
        const auto i = global_index().x;
        CK_IF (i < n) y[i] += a * x[i] + offset;
      },
      {.name = "saxpy", .bounds = {.max_threads_per_block = 128}});
  const auto x = device().upload({1.0F, 2.0F}), y = device().zeros<float>(2);
  saxpy.launch(cover(2), 2, x, y, 2);
  saxpy.launch({.block = 32}, 0.5, x, y, 1);
  EXPECT_THAT(y.download(), ElementsAre(202.5, 104));
  EXPECT_EQ(traces, 1);
  EXPECT_EQ(to_string(saxpy.signature()), "saxpy(float, const float*, float*, int)");
  EXPECT_ERROR(ArgumentError, saxpy.launch({}, 1, x.as<int>(), y, 2), "argument 2 is Buffer<int>",
               "const float*");
  EXPECT_ERROR(ArgumentError, saxpy.launch({.block = 256}, 1, x, y, 2), "at most 128");
}

TEST_P(TracedLaunches, UseTheDiskCache) {
  if (!is_gpu()) GTEST_SKIP() << "needs a GPU: the CPU device has no machine code to keep";
  const Scratch folder;
  for (const bool is_warm : {false, true}) {
    configure_cache({.folder = folder.path()});  // It forgets what is in memory.
    const auto misses = cache_info().misses;
    const Device fresh = Device::gpu(0, {.private_context = true});
    const auto x = fresh.zeros<int>(1);
    fresh.parallel_for(1, [&](auto i) { x[i] = 5; });
    EXPECT_THAT(x.download(), ElementsAre(5));
    EXPECT_EQ(cache_info().misses - misses, is_warm ? 0 : 1);
  }
  configure_cache({});
}

TEST(TracedOnTheCpu, AFaultNamesTheUsersLine) {
  const Device device = Device::cpu({.private_context = true});
  const auto x = device.zeros<float>(4), y = device.zeros<float>(5);
  device.parallel_for(5, [&](auto i) {
    const auto near = y[i];
    const auto past = x[i];
    y[i] = ck::exp(near) + past;
  });
  EXPECT_ERROR(FaultError, device.wait(), line_after(-3));
}

TEST(TracedOnTheCpu, AStoreAloneIsNoReadOfUninitialisedMemory) {
  const Device device = Device::cpu({.check_races = true, .check_uninitialized = true});
  const auto x = device.allocate<float2>(1);
  device.parallel_for(2, [&](auto i) {
    CK_IF (i == 0)
      x[0].x = 1;
    CK_ELSE
      x[0].y = 2;
  });
  EXPECT_THAT(x.download(), ElementsAre(float2{1, 2}));
}

}  // namespace
}  // namespace cukiln::test
