// The driver's own allocations, copies, fills and arrays.
// nvcc: -lcuda
#include "show.cuh"

int main() {
  CUdeviceptr a, b;
  CUcontext context;
  MUST(cuInit(0));
  SHOW(cuMemAlloc(&a, 32));
  MUST(cuDevicePrimaryCtxRetain(&context, 0));
  MUST(cuCtxPushCurrent(context));
  SHOW(cuMemAlloc(&a, 0));
  SHOW(cuMemAlloc(&a, 32));
  size_t pitch;
  SHOW(cuMemAllocPitch(&b, &pitch, 8, 4, 3));
  SHOW(cuMemAllocPitch(&b, &pitch, 8, 4, 4));

  unsigned char bytes[32];
  const auto show = [&](const char* label) {
    MUST(cuMemcpyDtoH(bytes, a, 32));
    print(label, bytes, 32);
  };
  SHOW(cuMemsetD32(a, 0x04030201, 8));
  SHOW(cuMemsetD16Async(a + 2, 0x0605, 2, nullptr));
  SHOW(cuMemsetD8(a + 7, 7, 1));
  SHOW(cuMemsetD2D16(a + 8, 8, 0x0908, 1, 3));
  SHOW(cuMemsetD2D32Async(a + 20, 8, 0, 1, 2, nullptr));
  show("filled");
  SHOW(cuMemsetD32(a + 2, 0, 1));
  SHOW(cuMemsetD2D32(a, 6, 0, 1, 2));
  SHOW(cuMemsetD16(a, 0, 17));

  for (int i = 0; i < 32; ++i) bytes[i] = i;
  CUDA_MEMCPY2D rows{};
  rows.srcMemoryType = CU_MEMORYTYPE_HOST;
  rows.srcHost = bytes;
  rows.srcPitch = rows.WidthInBytes = 8;
  rows.dstMemoryType = CU_MEMORYTYPE_DEVICE;
  rows.dstDevice = b;
  rows.dstPitch = pitch;
  rows.Height = 4;
  SHOW(cuMemcpy2D(&rows));
  SHOW(cuMemcpyDtoD(a, b + 3 * pitch, 8));
  SHOW(cuMemcpy(a + 8, (CUdeviceptr)bytes, 4));
  SHOW(cuMemcpyPeer(a + 12, context, b + pitch, context, 4));

  CUarray line, plane;
  CUDA_ARRAY_DESCRIPTOR shape{8, 0, CU_AD_FORMAT_UNSIGNED_INT16, 1};
  SHOW(cuArrayCreate(&line, &shape));
  SHOW(cuMemcpyHtoA(line, 0, bytes + 16, 16));
  SHOW(cuMemcpyDtoA(line, 4, b, 4));
  SHOW(cuMemcpyAtoD(a + 16, line, 2, 8));
  shape = {4, 4, CU_AD_FORMAT_UNSIGNED_INT16, 1};
  MUST(cuArrayCreate(&plane, &shape));
  rows.dstMemoryType = CU_MEMORYTYPE_ARRAY;
  rows.dstArray = plane;
  SHOW(cuMemcpy2DAsync(&rows, nullptr));
  CUDA_MEMCPY3D box{};
  box.srcMemoryType = CU_MEMORYTYPE_ARRAY;
  box.srcArray = plane;
  box.srcXInBytes = box.srcY = box.Height = 2;
  box.dstMemoryType = CU_MEMORYTYPE_UNIFIED;
  box.dstDevice = a + 24;
  box.WidthInBytes = box.dstPitch = 4;
  box.Depth = 1;
  SHOW(cuMemcpy3D(&box));
  show("copied");
  CUDA_ARRAY3D_DESCRIPTOR found;
  SHOW(cuArray3DGetDescriptor(&found, line));
  printf("%zu %zu %zu %d\n", found.Width, found.Height, found.Depth, found.Format);

  SHOW(cuMemcpyHtoA(line, 2, bytes, 16));
  SHOW(cuMemcpyHtoA(line, 1, bytes, 2));
  SHOW(cuMemcpyHtoA(line, 0, bytes, 3));
  SHOW(cuMemcpyHtoA(plane, 0, bytes, 16));
  SHOW(cuMemcpyHtoD((CUdeviceptr)bytes, bytes + 8, 4));
  SHOW(cuMemcpyDtoD(a, (CUdeviceptr)bytes, 4));
  rows.srcPitch = 4;
  SHOW(cuMemcpy2D(&rows));
  rows.srcPitch = 0;
  SHOW(cuMemcpy2D(&rows));
  SHOW(cuArrayDestroy(line));
  SHOW(cuMemFree(a));
  SHOW(cuMemFree(a));
  SHOW(cuMemFree(0));
}
