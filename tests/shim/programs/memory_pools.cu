// Allocation in a stream's order, and the pools behind it.
// exec: --check race,uninitialized
#include "show.cuh"

__global__ void count(int* values) { values[threadIdx.x] = threadIdx.x; }

void describe(const char* label, cudaMemPool_t pool) {
  unsigned long long amounts[4] = {};
  for (int i = 0; i < 4; ++i) {
    const auto attribute = (cudaMemPoolAttr)(cudaMemPoolAttrReservedMemCurrent + i);
    MUST(cudaMemPoolGetAttribute(pool, attribute, amounts + i));
  }
  print(label, amounts, 4);
}

int main() {
  cudaStream_t stream;
  cudaMemPool_t standard, pool, current;
  MUST(cudaStreamCreate(&stream));
  SHOW(cudaDeviceGetDefaultMemPool(&standard, 0));
  describe("at first", standard);
  int *values, *more, *plain;
  SHOW(cudaMallocAsync(&values, 1024, stream));
  count<<<1, 4, 0, stream>>>(values);
  download("values", values, 4);
  describe("allocated", standard);
  SHOW(cudaFreeAsync(values, stream));
  MUST(cudaStreamSynchronize(stream));
  describe("freed", standard);

  cudaMemPoolProps properties{cudaMemAllocationTypePinned};
  properties.location = {cudaMemLocationTypeDevice, 0};
  properties.maxSize = 64 << 20;
  SHOW(cudaMemPoolCreate(&pool, &properties));
  unsigned long long all = ~0ULL, zero = 0;
  int policy = 0;
  SHOW(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &all));
  SHOW(cudaMemPoolGetAttribute(pool, cudaMemPoolReuseAllowOpportunistic, &policy));
  VALUE(policy);
  SHOW(cudaDeviceSetMemPool(0, pool));
  MUST(cudaDeviceGetMemPool(&current, 0));
  VALUE(current == pool);
  MUST(cudaMallocAsync(&values, 1 << 20, stream));
  SHOW(cudaMallocFromPoolAsync(&more, 1 << 20, pool, stream));
  SHOW(cudaMallocFromPoolAsync(&plain, 128 << 20, pool, stream));
  MUST(cudaFreeAsync(more, stream));
  MUST(cudaFreeAsync(values, stream));
  MUST(cudaStreamSynchronize(stream));
  describe("kept", pool);
  SHOW(cudaMemPoolTrimTo(pool, 0));
  SHOW(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &zero));
  describe("trimmed", pool);

  cudaMemAccessDesc access{properties.location, cudaMemAccessFlagsProtReadWrite};
  SHOW(cudaMemPoolSetAccess(pool, &access, 1));
  SHOW(cudaMemPoolGetAccess(&access.flags, pool, &access.location));
  VALUE(access.flags);
  access.flags = cudaMemAccessFlagsProtNone;
  SHOW(cudaMemPoolSetAccess(pool, &access, 1));
  access = {{cudaMemLocationTypeDevice, 99}, cudaMemAccessFlagsProtReadWrite};
  SHOW(cudaMemPoolSetAccess(pool, &access, 1));
  SHOW(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &all));
  SHOW(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &zero));
  SHOW(cudaMemPoolExportToShareableHandle(&policy, pool, cudaMemHandleTypePosixFileDescriptor, 0));
  SHOW(cudaMemPoolDestroy(standard));
  SHOW(cudaMemPoolDestroy(pool));
  MUST(cudaDeviceGetMemPool(&current, 0));
  VALUE(current == standard);
  SHOW(cudaDeviceGetDefaultMemPool(&current, 99));
  properties.location.id = 99;
  SHOW(cudaMemPoolCreate(&pool, &properties));

  SHOW(cudaMallocAsync(&values, 0, stream));
  VALUE(values == nullptr);
  SHOW(cudaFreeAsync(nullptr, stream));
  SHOW(cudaFreeAsync(&policy, stream));
  MUST(cudaMalloc(&plain, 16));
  SHOW(cudaFreeAsync(plain, stream));
  MUST(cudaMallocManaged(&plain, 16));
  SHOW(cudaFreeAsync(plain, stream));
  MUST(cudaMallocAsync(&more, 16, stream));
  SHOW(cudaStreamSynchronize(stream));
  SHOW(cudaFree(more));
}
