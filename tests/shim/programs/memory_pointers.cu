// What both APIs say of a pointer to each kind of memory.
// nvcc: -lcuda
#include "show.cuh"

__device__ int variable[4];

void describe(const char* label, char* begin) {
  char* const pointer = begin + 4;
  const auto relation = [&](void* other) {
    return !other ? "null" : other == pointer ? "same" : "other";
  };
  cudaPointerAttributes found{};
  const cudaError_t status = cudaPointerGetAttributes(&found, pointer);
  printf("%s: %s, type %d, device %d, %s on the device, %s on the host\n", label, name_of(status),
         found.type, found.device, relation(found.devicePointer), relation(found.hostPointer));

  CUcontext context = nullptr;
  CUmemoryPool pool = nullptr;
  unsigned type = 0, is_managed = 0, access = 0, is_for_ipc = 0;
  CUpointer_attribute which[] = {
      CU_POINTER_ATTRIBUTE_CONTEXT,      CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE,
      CU_POINTER_ATTRIBUTE_MEMORY_TYPE,  CU_POINTER_ATTRIBUTE_IS_MANAGED,
      CU_POINTER_ATTRIBUTE_ACCESS_FLAGS, CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE};
  void* values[] = {&context, &pool, &type, &is_managed, &access, &is_for_ipc};
  printf("  %d:", cuPointerGetAttributes(6, which, values, (CUdeviceptr)pointer));
  printf(" context %d, pool %d, type %u, managed %u, access %u, IPC %u\n", context != nullptr,
         pool != nullptr, type, is_managed, access, is_for_ipc);

  CUdeviceptr base = 0;
  size_t size = 0;
  void* host = nullptr;
  printf("  range %d,", cuMemGetAddressRange(&base, &size, (CUdeviceptr)pointer));
  printf(" %d, %zu; host pointer %d\n", base == (CUdeviceptr)begin, size,
         cuPointerGetAttribute(&host, CU_POINTER_ATTRIBUTE_HOST_POINTER, (CUdeviceptr)pointer));
}

int main() {
  char *device, *pinned, *managed, *pooled, *own = (char*)aligned_alloc(4096, 4096);
  MUST(cudaMalloc(&device, 100));
  MUST(cudaMallocHost(&pinned, 100));
  MUST(cudaMallocManaged(&managed, 100));
  MUST(cudaMallocAsync(&pooled, 100, 0));
  MUST(cudaDeviceSynchronize());
  describe("device", device);
  describe("pinned", pinned);
  describe("managed", managed);
  describe("pooled", pooled);
  describe("pageable", own);
  MUST(cudaHostRegister(own, 4096, 0));
  describe("registered", own);

  cudaPointerAttributes found{};
  void* address;
  MUST(cudaGetSymbolAddress(&address, variable));
  SHOW(cudaPointerGetAttributes(&found, address));
  VALUE(found.type);
  SHOW(cudaPointerGetAttributes(&found, nullptr));
  VALUE(found.type);
  SHOW(cudaPointerGetAttributes(nullptr, device));

  unsigned long long first = 0, second = 0;
  MUST(cuPointerGetAttribute(&first, CU_POINTER_ATTRIBUTE_BUFFER_ID, (CUdeviceptr)device));
  MUST(cuPointerGetAttribute(&second, CU_POINTER_ATTRIBUTE_BUFFER_ID, (CUdeviceptr)pinned));
  VALUE(first != second);
  unsigned is_set = 1;
  SHOW(cuPointerSetAttribute(&is_set, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, (CUdeviceptr)device));
  is_set = 0;
  SHOW(cuPointerGetAttribute(&is_set, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, (CUdeviceptr)device));
  VALUE(is_set);
}
