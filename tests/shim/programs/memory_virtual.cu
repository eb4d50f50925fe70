// Mappings anywhere in a reservation, and two of the same memory.
// nvcc: -lcuda
// exec: --check race,uninitialized
#include "show.cuh"

__global__ void count(CUdeviceptr to, int first) { ((int*)to)[threadIdx.x] = first + threadIdx.x; }
__global__ void copy(CUdeviceptr to, CUdeviceptr from) {
  ((int*)to)[threadIdx.x] = ((int*)from)[threadIdx.x];
}

int main() {
  MUST(cudaFree(nullptr));
  const CUmemLocation device{CU_MEM_LOCATION_TYPE_DEVICE, 0};
  const CUmemAllocationProp properties{CU_MEM_ALLOCATION_TYPE_PINNED, CU_MEM_HANDLE_TYPE_NONE,
                                       device};
  const CUmemAccessDesc writable{device, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  const CUmemAccessDesc readable{device, CU_MEM_ACCESS_FLAGS_PROT_READ};
  size_t page;
  MUST(cuMemGetAllocationGranularity(&page, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
  CUdeviceptr base, other;
  CUmemGenericAllocationHandle a, b, wide, found;
  SHOW(cuMemAddressReserve(&base, 8 * page, 0, 0, 0));
  SHOW(cuMemCreate(&a, page, &properties, 0));
  MUST(cuMemCreate(&b, page, &properties, 0));
  MUST(cuMemCreate(&wide, 2 * page, &properties, 0));

  SHOW(cuMemMap(base + 3 * page, page, 0, b, 0));
  SHOW(cuMemMap(base + 2 * page, page, 0, a, 0));
  unsigned long long flags = 9;
  SHOW(cuMemGetAccess(&flags, &device, base + 2 * page));
  VALUE(flags);
  SHOW(cuMemSetAccess(base + 2 * page, 2 * page, &writable, 1));
  count<<<1, 4>>>(base + 3 * page - 8, 1);
  download("across two mappings", (int*)(base + 3 * page - 8), 4);

  SHOW(cuMemMap(base, page, 0, b, 0));
  SHOW(cuMemSetAccess(base, page, &readable, 1));
  MUST(cuMemGetAccess(&flags, &device, base));
  VALUE(flags);
  copy<<<1, 2>>>(base + 2 * page, base);
  download("through the second mapping", (int*)(base + 2 * page), 2);
  SHOW(cuMemRetainAllocationHandle(&found, (void*)(base + 8)));
  VALUE(found == b);
  CUmemAllocationProp kept{};
  SHOW(cuMemGetAllocationPropertiesFromHandle(&kept, found));
  VALUE(kept.type == properties.type && kept.location.type == device.type);
  SHOW(cuMemRelease(found));
  size_t size;
  SHOW(cuMemGetAddressRange(&other, &size, base + 3 * page + 4));
  printf("page %zu, %zu long\n", size_t(other - base) / page, size / page);

  // The contents follow the memory, which outlasts its handle while it is mapped.
  SHOW(cuMemUnmap(base + 2 * page, page));
  MUST(cuMemMap(base + 7 * page, page, 0, a, 0));
  SHOW(cuMemRelease(a));
  MUST(cuMemSetAccess(base + 7 * page, page, &writable, 1));
  download("moved", (int*)(base + 8 * page - 8), 2);

  int value, file;
  SHOW(cuMemcpyDtoH(&value, base + page, 4));
  SHOW(cuMemMap(base, page, 0, b, 0));
  SHOW(cuMemMap(base + page + 4, page, 0, b, 0));
  SHOW(cuMemMap(base + page, 2 * page, 0, b, 0));
  SHOW(cuMemMap(base + page, page, page, wide, 0));
  SHOW(cuMemMap(base + page, page, 0, wide, 0));
  SHOW(cuMemMap(base + 5 * page, 2 * page, 0, wide, 0));
  SHOW(cuMemSetAccess(base + 5 * page, page, &writable, 1));
  SHOW(cuMemSetAccess(base + 4 * page, page, &writable, 1));
  SHOW(cuMemUnmap(base + 5 * page, page));
  SHOW(cuMemUnmap(base + 4 * page, page));
  SHOW(cuMemGetAccess(&flags, &device, base + 4 * page));
  SHOW(cuMemExportToShareableHandle(&file, b, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, 0));
  SHOW(cuMemCreate(&found, 100, &properties, 0));
  SHOW(cuMemAddressReserve(&other, 100, 0, 0, 0));
  SHOW(cuMemFree(base));
  SHOW(cuMemAddressFree(base, 8 * page));
  SHOW(cuMemUnmap(base, 8 * page));
  SHOW(cuMemAddressFree(base, 8 * page));
}
