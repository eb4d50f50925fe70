// The checks that are always on.

#include "cpu/running.hpp"
#include "driver/api.hpp"

namespace cukiln::test {
namespace {

/// The report of a kernel that takes 16 integers and then `arguments`. It has to name the line that
/// is marked, and to have `status`.
template <class... Args>
std::string report_of(CUresult status, const char* source, const LaunchConfig& config,
                      const Args&... arguments) {
  const FaultError fault =
      thrown_by<FaultError>([&] { run_on(private_cpu(), cuda(source), config, 16, arguments...); });
  EXPECT_EQ(fault.details().file + ':' + std::to_string(fault.details().line), place_of(source));
  EXPECT_TRUE(has_all(fault.what(), {place_of(source)}));
  EXPECT_EQ(fault.details().status, static_cast<int>(status));
  return fault.what();
}

#define EXPECT_SAYS(report, ...) EXPECT_TRUE(has_all(report, {__VA_ARGS__}))

std::string illegal(const char* source, int argument = 0) {
  return report_of(CUDA_ERROR_ILLEGAL_ADDRESS, source, {}, argument);
}

constexpr const char* write_at = R"(
  __global__ void k(int* out, int index) {
    out[index] = 1;  // here
  })";

TEST(OutOfBounds, AReportGivesKernelBlockThreadLineAndOffset) {
  EXPECT_SAYS(report_of(CUDA_ERROR_ILLEGAL_ADDRESS, R"(
    __global__ void k(int* out) {
      const bool is_chosen = blockIdx.y == 2 && threadIdx.x == 5 && threadIdx.y == 1;
      out[is_chosen ? 18 : 0] = 1;  // here
    })",
                        {.grid = {1, 3}, .block = {8, 8}}),
              "out-of-bounds write of 4 bytes", "kernel k(int*)", "block (0, 2, 0)",
              "thread (5, 1, 0)", "offset 72, 8 bytes past the end of the 64-byte buffer");
}

TEST(OutOfBounds, JustBeforeAndJustAfterABuffer) {
  EXPECT_SAYS(illegal(write_at, -1), "offset -4, 4 bytes before the 64-byte buffer");
  EXPECT_SAYS(illegal(write_at, 16), "just past the end of the 64-byte buffer");
}

TEST(OutOfBounds, NoIndexReachesANeighbouringBuffer) {
  for (const int index : {64, 128, 1 << 19, INT32_MAX, -128, INT32_MIN}) {
    const Device device = private_cpu();
    const Buffer<int> before = device.zeros<int>(1 << 20), own = device.zeros<int>(16),
                      after = device.zeros<int>(1 << 20);
    device.kernel(cuda(write_at)).launch({}, own, index);
    EXPECT_ERROR(FaultError, device.wait(), "offset " + std::to_string(4LL * index),
                 "64-byte buffer");
  }
}

TEST(OutOfBounds, TheLastLaneOfAConsecutiveRunIsCaught) {
  constexpr const char* source = R"(
    __global__ void k(int* out) {
      ((short*)out)[(int)threadIdx.x + 1] = 1;  // here
    })";
  EXPECT_SAYS(report_of(CUDA_ERROR_ILLEGAL_ADDRESS, source, {.block = 32}), "thread (31, 0, 0)");
}

TEST(OutOfBounds, AnIndexThatWrapsWithinAWarpIsCaught) {
  constexpr const char* source = R"(
    __global__ void k(int* out, unsigned first) {
      ((char*)out - first)[first + threadIdx.x] = 1;  // here
    })";
  EXPECT_SAYS(report_of(CUDA_ERROR_ILLEGAL_ADDRESS, source, {.block = 32}, 0xFFFFFFF8U),
              "thread (8, 0, 0)");
}

TEST(OutOfBounds, InSharedMemoryBetweenTwoVariables) {
  EXPECT_SAYS(illegal(R"(
    __global__ void k(int* out, int index) {
      __shared__ volatile int first[8], second[8];
      second[index % 8] = 0;
      *out = first[index];  // here
    })",
                      8),
              "read of 4 bytes", "32-byte shared variable", "first");
}

TEST(OutOfBounds, InDynamicSharedMemory) {
  EXPECT_SAYS(report_of(CUDA_ERROR_ILLEGAL_ADDRESS, R"(
    extern __shared__ int tile[];
    __global__ void k(int* out) {
      atomicAdd(&tile[threadIdx.x], 1);  // here
    })",
                        {.block = 11, .shared_bytes = 40}),
              "atomic update", "40-byte dynamic shared memory");
}

TEST(OutOfBounds, InLocalAndConstantMemoryAndInAVariable) {
  EXPECT_SAYS(illegal(R"(
    __global__ void k(int* out, int index) {
      volatile int own[4] = {};
      *out = own[index];  // here
    })",
                      4),
              "16-byte local memory");
  EXPECT_SAYS(illegal(R"(
    __constant__ int weights[3], others[3];
    __global__ void k(int* out, int index) {
      *out = weights[index] + others[0];  // here
    })",
                      3),
              "12-byte constant variable weights");
  EXPECT_SAYS(illegal(R"(
    __device__ int counts[3];
    __global__ void k(int* out, int index) {
      counts[index] = 1;  // here
    })",
                      -2),
              "8 bytes before the 12-byte variable counts");
}

TEST(OutOfBounds, InParametersOnTheHeapAndInAString) {
  EXPECT_SAYS(illegal(R"(
    __global__ void k(int* out, const __grid_constant__ int index) {
      *out = (&index)[index];  // here
    })",
                      1),
              "12-byte parameter list");
  EXPECT_SAYS(illegal(R"(
    __global__ void k(int* out, int index) {
      ((volatile char*)malloc(5))[index] = 1;  // here
    })",
                      5),
              "5-byte block from malloc");
  EXPECT_SAYS(illegal(R"(
    __global__ void k(int* out, int) {
      for (int i = 0; i < 16; ++i) out[i] = -1;
      printf("%s", (char*)out);  // here
    })"),
              "read of 1 byte", "just past the end");
}

TEST(OutOfBounds, InPinnedMemory) {
  const Device device = private_cpu();
  const HostBuffer<int> pinned = device.allocate_host<int>(3);
  device.kernel(cuda(write_at)).launch({}, pinned, 3);
  EXPECT_ERROR(FaultError, device.wait(), "12-byte pinned host buffer");
}

TEST(WildPointers, NeverReachTheHostsMemory) {
  constexpr const char* source = R"(
    __global__ void k(int*, unsigned long long address) {
      *(int*)address = 1;  // here
    })";
  int own = 7;
  const auto write_to = [&](std::uintptr_t address) {
    return report_of(CUDA_ERROR_ILLEGAL_ADDRESS, source, {}, address);
  };
  EXPECT_SAYS(write_to(reinterpret_cast<std::uintptr_t>(&own)), "host pointer");
  EXPECT_EQ(own, 7);
  EXPECT_SAYS(write_to(0), "null pointer");
  EXPECT_SAYS(write_to(~std::uintptr_t{3}), "in no buffer");
}

TEST(UseAfterFree, OfABufferEvenIfAnotherHasTakenItsPlace) {
  const Device device = private_cpu();
  const DevicePointer<int> stale = device.zeros<int>(4).pointer();
  device.wait();
  const Buffer<int> next = device.zeros<int>(4);
  device.kernel(cuda(write_at)).launch({}, stale, 1);
  EXPECT_ERROR(FaultError, device.wait(), "use after free", "offset 4 of the 16-byte buffer");
}

TEST(UseAfterFree, OnTheHeapAndAWrongFree) {
  const std::string start = R"(
    __global__ void k(int* out, int) {
      int* volatile block = (int*)malloc(8);
      free(block);
  )";
  EXPECT_SAYS(illegal((start + "*out = *block; }  // here").c_str()), "use after free");
  EXPECT_SAYS(illegal((start + "free(block); }  // here").c_str()), "double free");
  EXPECT_SAYS(illegal((start + "free(out); }  // here").c_str()), "malloc did not return");
}

TEST(Misalignment, OfScalarsVectorsAndAtomics) {
  for (const std::string access :
       {"*(int*)at = 1;", "*(int4*)(at + 6) = {};", "atomicAdd((int*)at, 1);"}) {
    const std::string source =
        "__global__ void k(int* out, int offset) {\n char* at = (char*)out + offset;\n" + access +
        "}  // here";
    EXPECT_SAYS(report_of(CUDA_ERROR_MISALIGNED_ADDRESS, source.c_str(), {}, 2), "misaligned");
  }
}

TEST(ReadOnlyMemory, CannotBeWrittenThroughAGenericPointer) {
  EXPECT_SAYS(report_of(CUDA_ERROR_INVALID_ADDRESS_SPACE, R"(
    __constant__ int fixed;
    __global__ void k(int* out) {
      int* address = (int*)&fixed;
      asm volatile("" : "+l"(address));
      *address = 1;  // here
    })",
                        {}),
              "read-only");
}

constexpr const char* recursion = R"(
  __device__ __noinline__ int descend(int n) {
    volatile int frame[16]; frame[n % 16] = n; return n == 0 ? 0 : descend(n - 1) + frame[n % 16] / n; }
  __global__ void k(int* out, int depth) { *out = descend(depth); })";

TEST(StackOverflow, IsReportedUnlessTheLimitIsRaised) {
  EXPECT_ERROR(FaultError, run_on(private_cpu(), cuda(recursion), {}, 1, 100), "stack overflow",
               "test.cu:", "descend(int)", "stack size limit");
  const Device device = private_cpu();
  device.set_limit(Limit::stack_bytes, 16 << 10);
  EXPECT_THAT(run_on(device, cuda(recursion), {}, 1, 100), ElementsAre(100));
}

TEST(Deadlock, NamesEveryPlaceWhereThreadsWait) {
  constexpr const char* source = R"(
    __global__ void k(int* out) {
      if (threadIdx.x < 20) {
        __syncthreads();  // here
        out[0] = 1;
      } else {
        __syncwarp();  // there
      }
    })";
  EXPECT_SAYS(report_of(CUDA_ERROR_LAUNCH_FAILED, source, {.block = 32}), "deadlock",
              place_of(source) + ": 20 threads", place_of(source, "// there") + ": 12 threads");
}

TEST(Traps, AssertionsTrapsAndBadCalls) {
  EXPECT_SAYS(report_of(CUDA_ERROR_ASSERT, R"(
    __global__ void k(int*) {
      assert(threadIdx.x != 3);  // here
    })",
                        {.block = 8}),
              "threadIdx.x != 3", "thread (3, 0, 0)");
  EXPECT_SAYS(report_of(CUDA_ERROR_LAUNCH_FAILED, R"(
    __global__ void k(int*) {
      __trap();  // here
    })",
                        {}),
              "trap");
  EXPECT_SAYS(report_of(CUDA_ERROR_INVALID_PC, R"(
    __global__ void k(int* out) {
      ((void (*)())out)();  // here
    })",
                        {}),
              "no function");
}

TEST(Misuse, OfAnMbarrierABarrierOrAMatrixInstruction) {
  const auto misuse = [](const std::string& instruction) {
    const std::string source =
        "__global__ void k(int* out) {\n asm volatile(\"{ .shared .align 16 .b64 m[16]; .reg .b32 "
        "r; " +
        instruction + " }\");  // here\n}";
    return report_of(CUDA_ERROR_ILLEGAL_INSTRUCTION, source.c_str(), {.block = 20});
  };
  EXPECT_SAYS(misuse("mbarrier.arrive.shared.b64 _, [m];"), "mbarrier", "not initialised");
  EXPECT_SAYS(misuse("mov.u32 r, 16; bar.sync r;"), "barrier 16");
  EXPECT_SAYS(misuse("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {r}, [m];"), "all 32 lanes",
              "0x000fffff");
}

TEST(Contexts, CannotReachEachOthersBuffers) {
  const Buffer<int> foreign = private_cpu().zeros<int>(1);
  EXPECT_ERROR(FaultError,
               run_on(private_cpu(), cuda("__global__ void k(int*, size_t at) { *(int*)at = 1; }"),
                      {}, 1, reinterpret_cast<std::uintptr_t>(foreign.pointer().native())),
               "another context");
  EXPECT_THAT(foreign.download(), ElementsAre(0));
}

TEST(Reports, GiveTheUsersLineForAFaultInsideAHeader) {
  EXPECT_SAYS(illegal(R"(
    #include <cuda/std/array>
    __global__ void k(int* out, int) {
      ((cuda::std::array<int, 17>*)out)->fill(out[0]);  // here
    })"),
              "inside ");
}

TEST(Reports, GiveThePtxLineWhereThereIsNoSource) {
  EXPECT_ERROR(FaultError,
               run_on(private_cpu(), ptx_module(R"(.visible .entry k(.param .u64 out) {
    .reg .b64 a; mov.b64 a, 16; st.global.u32 [a], 1; })"),
                      {}, 1),
               "test.ptx:3", "st.global.u32");
}

TEST(Contexts, AFaultEndsOneAndLeavesTheOthers) {
  const Device faulty = private_cpu(), healthy = private_cpu();
  EXPECT_THROW(run_on(faulty, cuda(write_at), {}, 1, 1), FaultError);
  EXPECT_THROW(run_on(faulty, cuda(write_at), {}, 1, 0), FaultError);
  EXPECT_THAT(run_on(healthy, cuda(write_at), {}, 1, 0), ElementsAre(1));
}

}  // namespace
}  // namespace cukiln::test
