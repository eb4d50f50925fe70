// A graph that is built with the driver API, around a kernel in PTX.
// nvcc: -lcuda
#include <cuda.h>

#include <cstdio>

#define SHOW(call) printf("%s: %d\n", #call, call)

const char* const code = R"(
.version 7.0
.target sm_70
.address_size 64
.visible .entry add(.param .u64 to, .param .u32 amount) {
  .reg .u64 address;
  .reg .u32 value;
  ld.param.u64 address, [to];
  ld.param.u32 value, [amount];
  red.add.u32 [address], value;
  ret;
})";

int main() {
  CUcontext context;
  CUmodule module;
  CUfunction add;
  cuInit(0);
  cuDevicePrimaryCtxRetain(&context, 0);
  cuCtxPushCurrent(context);
  cuModuleLoadData(&module, code);
  cuModuleGetFunction(&add, module, "add");
  CUgraph graph;
  CUgraphNode nodes[5];
  cuGraphCreate(&graph, 0);

  CUgraphNodeParams allocation{CU_GRAPH_NODE_TYPE_MEM_ALLOC};
  allocation.alloc.poolProps.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
  allocation.alloc.poolProps.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  allocation.alloc.bytesize = 4;
  SHOW(cuGraphAddNode(&nodes[0], graph, nullptr, nullptr, 0, &allocation));
  CUdeviceptr sum = allocation.alloc.dptr;
  CUgraphNodeParams fill{CU_GRAPH_NODE_TYPE_MEMSET};
  fill.memset = {sum, 0, 1000, 4, 1, 1, context};
  SHOW(cuGraphAddNode(&nodes[1], graph, &nodes[0], nullptr, 1, &fill));
  unsigned amount = 2, *result;
  void* arguments[] = {&sum, &amount};
  CUgraphNodeParams launch{CU_GRAPH_NODE_TYPE_KERNEL};
  launch.kernel = {add, 2, 1, 1, 16, 1, 1, 0, arguments};
  SHOW(cuGraphAddNode(&nodes[2], graph, &nodes[1], nullptr, 1, &launch));
  cuMemHostAlloc((void**)&result, 4, 0);
  CUDA_MEMCPY3D copy{};
  copy.srcMemoryType = CU_MEMORYTYPE_DEVICE, copy.srcDevice = sum;
  copy.dstMemoryType = CU_MEMORYTYPE_HOST, copy.dstHost = result;
  copy.WidthInBytes = 4, copy.Height = copy.Depth = 1;
  SHOW(cuGraphAddMemcpyNode(&nodes[3], graph, &nodes[2], 1, &copy, context));
  SHOW(cuGraphAddMemFreeNode(&nodes[4], graph, &nodes[3], 1, sum));

  CUgraphExec exec;
  CUDA_GRAPH_INSTANTIATE_PARAMS parameters{CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD};
  SHOW(cuGraphInstantiateWithParams(&exec, graph, &parameters));
  for (amount = 3; amount < 5; ++amount) {
    cuGraphLaunch(exec, CU_STREAM_PER_THREAD);
    SHOW(cuGraphExecNodeSetParams(exec, nodes[2], &launch));
    cuStreamSynchronize(CU_STREAM_PER_THREAD);
    printf("%u\n", *result);
  }
  SHOW(cuGraphNodeSetParams(nodes[1], &launch));
  SHOW(cuGraphNodeSetParams(nodes[0], &allocation));
  CUDA_KERNEL_NODE_PARAMS kept;
  SHOW(cuGraphKernelNodeGetParams(nodes[2], &kept));
  printf("function %d, grid %u, amount %u\n", kept.func == add, kept.gridDimX, *(unsigned*)kept.kernelParams[1]);
  SHOW(cuGraphExecDestroy(exec));
  SHOW(cuGraphDestroy(graph));
}
