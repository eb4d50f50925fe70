// The limits that all GPUs of compute capability 9.0 share, and mistakes in asking for them.
#include <cstring>

#include "show.cuh"

int attribute(cudaDeviceAttr which) {
  int value = -1;
  MUST(cudaDeviceGetAttribute(&value, which, 0));
  return value;
}

int main() {
  int count = 0, number = -1;
  SHOW(cudaGetDeviceCount(&count));
  SHOW(cudaGetDeviceCount(nullptr));
  SHOW(cudaGetDevice(nullptr));
  SHOW(cudaSetDevice(count));
  SHOW(cudaSetDevice(-1));
  SHOW(cudaGetDevice(&number));
  VALUE(number);
  MUST(cudaRuntimeGetVersion(&number));
  VALUE(number / 1000 == CUDART_VERSION / 1000);
  MUST(cudaDriverGetVersion(&number));
  VALUE(number >= 13000);

  cudaDeviceProp p;
  SHOW(cudaGetDeviceProperties(&p, count));
  SHOW(cudaGetDeviceProperties(nullptr, 0));
  SHOW(cudaGetDeviceProperties(&p, 0));
  VALUE(strlen(p.name) > 0 && p.totalGlobalMem > 0);
  VALUE(p.major * 10 + p.minor);
  VALUE(p.warpSize);
  VALUE(p.sharedMemPerBlock);
  VALUE(p.sharedMemPerBlockOptin);
  VALUE(p.sharedMemPerMultiprocessor);
  VALUE(p.reservedSharedMemPerBlock);
  VALUE(p.regsPerBlock);
  VALUE(p.totalConstMem);
  VALUE(p.memPitch);
  VALUE(p.maxThreadsPerBlock);
  VALUE(p.maxThreadsPerMultiProcessor);
  VALUE(p.maxBlocksPerMultiProcessor);
  print("block", p.maxThreadsDim, 3);
  VALUE(p.maxGridSize[0]);
  print("grid", p.maxGridSize + 1, 2);
  print("2D textures", p.maxTexture2D, 2);
  print("3D textures", p.maxTexture3D, 3);
  print("layered surfaces", p.maxSurface2DLayered, 3);
  VALUE(p.textureAlignment);
  VALUE(p.texturePitchAlignment);
  const int features[] = {
      p.concurrentKernels, p.canMapHostMemory,     p.unifiedAddressing,
      p.managedMemory,     p.cooperativeLaunch,    p.clusterLaunch,
      p.integrated,        p.memoryPoolsSupported, p.computePreemptionSupported};
  print("features", features, 9);
  VALUE(p.multiProcessorCount == attribute(cudaDevAttrMultiProcessorCount));
  VALUE(attribute(cudaDevAttrComputeMode));
  VALUE(attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio));
  VALUE(attribute(cudaDevAttrMemoryClockRate) > 0 && p.memoryBusWidth > 0);
  SHOW(cudaDeviceGetAttribute(&number, cudaDeviceAttr(0), 0));
  SHOW(cudaDeviceGetAttribute(&number, cudaDeviceAttr(5000), 0));
  SHOW(cudaDeviceGetAttribute(&number, cudaDevAttrWarpSize, count));
  SHOW(cudaDeviceGetAttribute(nullptr, cudaDevAttrWarpSize, 0));
  SHOW(cudaChooseDevice(&number, &p));

  char bus[32];
  SHOW(cudaDeviceGetPCIBusId(bus, sizeof bus, 0));
  SHOW(cudaDeviceGetByPCIBusId(&number, bus));
  VALUE(number);
  SHOW(cudaDeviceCanAccessPeer(&number, 0, 0));
  VALUE(number);
  SHOW(cudaDeviceCanAccessPeer(&number, 0, count));
  SHOW(cudaDeviceEnablePeerAccess(0, 0));
  SHOW(cudaDeviceEnablePeerAccess(count, 0));
  SHOW(cudaDeviceDisablePeerAccess(count));
  SHOW(cudaDeviceGetP2PAttribute(&number, cudaDevP2PAttrAccessSupported, 0, 0));
}
