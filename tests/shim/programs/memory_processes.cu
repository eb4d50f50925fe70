// A child process uses its parent's buffer, pool and physical memory.
// nvcc: -lcuda
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "show.cuh"

struct Message {
  cudaIpcMemHandle_t buffer;
  cudaMemPoolPtrExportData pooled, of_another_pool;
  int pool, physical;
  size_t size;
};

__global__ void add(int* values, int step) { values[threadIdx.x] += step; }

int* map(CUmemGenericAllocationHandle memory, size_t size) {
  CUdeviceptr address;
  const CUmemAccessDesc access{{CU_MEM_LOCATION_TYPE_DEVICE, 0},
                               CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  MUST(cuMemAddressReserve(&address, size, 0, 0, 0));
  MUST(cuMemMap(address, size, 0, memory, 0));
  MUST(cuMemSetAccess(address, size, &access, 1));
  MUST(cuMemRelease(memory));
  return (int*)address;
}

int child() {
  Message message;
  if (read(0, &message, sizeof message) != sizeof message) return 1;
  void *buffer, *again, *pooled;
  SHOW(cudaIpcOpenMemHandle(&buffer, message.buffer, cudaIpcMemLazyEnablePeerAccess));
  SHOW(cudaIpcOpenMemHandle(&again, message.buffer, cudaIpcMemLazyEnablePeerAccess));
  VALUE(again == buffer);
  SHOW(cudaIpcCloseMemHandle(again));
  add<<<1, 4>>>((int*)buffer, 10);

  cudaMemPool_t pool;
  SHOW(cudaMemPoolImportFromShareableHandle(&pool, (void*)(size_t)message.pool,
                                            cudaMemHandleTypePosixFileDescriptor, 0));
  const cudaMemAccessDesc access{{cudaMemLocationTypeDevice, 0}, cudaMemAccessFlagsProtReadWrite};
  SHOW(cudaMemPoolSetAccess(pool, &access, 1));
  SHOW(cudaMemPoolImportPointer(&pooled, pool, &message.of_another_pool));
  SHOW(cudaMemPoolImportPointer(&pooled, pool, &message.pooled));
  add<<<1, 4>>>((int*)pooled, 20);
  SHOW(cudaFreeAsync(pooled, 0));
  SHOW(cudaMallocFromPoolAsync(&again, 16, pool, 0));

  CUmemGenericAllocationHandle memory;
  SHOW(cuMemImportFromShareableHandle(&memory, (void*)(size_t)message.physical,
                                      CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR));
  add<<<1, 4>>>(map(memory, message.size), 30);
  SHOW(cudaDeviceSynchronize());
  SHOW(cudaIpcCloseMemHandle(buffer));
  SHOW(cudaIpcCloseMemHandle(buffer));
  return 0;
}

int main(int count, char** arguments) {
  if (count > 1) return child();
  Message message{};
  int *buffer, *pooled, *managed, values[4] = {1, 2, 3, 4};
  MUST(cudaMalloc(&buffer, 16));
  SHOW(cudaIpcGetMemHandle(&message.buffer, buffer));

  cudaMemPool_t pool;
  const cudaMemPoolProps of_pool{cudaMemAllocationTypePinned,
                                 cudaMemHandleTypePosixFileDescriptor,
                                 {cudaMemLocationTypeDevice, 0}};
  MUST(cudaMemPoolCreate(&pool, &of_pool));
  SHOW(cudaMemPoolExportToShareableHandle(&message.pool, pool, of_pool.handleTypes, 0));
  MUST(cudaMallocFromPoolAsync(&pooled, 16, pool, 0));
  SHOW(cudaMemPoolExportPointer(&message.pooled, pooled));
  int unsent = 0;
  MUST(cudaMemPoolCreate(&pool, &of_pool));
  MUST(cudaMemPoolExportToShareableHandle(&unsent, pool, of_pool.handleTypes, 0));
  void* apart;
  MUST(cudaMallocFromPoolAsync(&apart, 16, pool, 0));
  MUST(cudaMemPoolExportPointer(&message.of_another_pool, apart));

  CUmemGenericAllocationHandle memory;
  const CUmemAllocationProp of_memory{CU_MEM_ALLOCATION_TYPE_PINNED,
                                      CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR,
                                      {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
  MUST(cuMemGetAllocationGranularity(&message.size, &of_memory, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
  MUST(cuMemCreate(&memory, message.size, &of_memory, 0));
  SHOW(cuMemExportToShareableHandle(&message.physical, memory, of_memory.requestedHandleTypes, 0));
  int* const mapped = map(memory, message.size);
  for (int* shared : {buffer, pooled, mapped})
    MUST(cudaMemcpy(shared, values, 16, cudaMemcpyDefault));
  MUST(cudaDeviceSynchronize());

  int ends[2], status = 0;
  if (pipe(ends) != 0 || write(ends[1], &message, sizeof message) != sizeof message) return 1;
  if (fork() == 0) {
    dup2(ends[0], 0);
    for (const int file : {message.pool, message.physical}) fcntl(file, F_SETFD, 0);
    execl("/proc/self/exe", arguments[0], "child", nullptr);
    _exit(1);
  }
  wait(&status);
  VALUE(status);
  download("buffer", buffer, 4);
  download("pooled", pooled, 4);
  download("mapped", mapped, 4);

  void* own;
  cudaIpcMemHandle_t unused;
  MUST(cudaMallocManaged(&managed, 16));
  SHOW(cudaIpcOpenMemHandle(&own, message.buffer, cudaIpcMemLazyEnablePeerAccess));
  SHOW(cudaIpcGetMemHandle(&unused, managed));
  SHOW(cudaIpcGetMemHandle(&unused, pooled));
  SHOW(cudaIpcGetMemHandle(&unused, values));
  SHOW(cudaMemPoolExportPointer(&message.pooled, buffer));
}
