// A graph that is built node by node, whose parameters are read back and changed.
#include <cstdio>

#define SHOW(call) printf("%s: %s\n", #call, cudaGetErrorName(call))

__device__ int table[8];
__global__ void add(int* values, int amount) { values[threadIdx.x] += amount + table[2]; }
void print(void* values) { printf("host: %d %d\n", ((int*)values)[0], ((int*)values)[7]); }

void run(cudaGraph_t graph) {
  cudaGraphExec_t exec;
  cudaGraphInstantiate(&exec, graph, nullptr, nullptr, 0);
  cudaGraphLaunch(exec, nullptr);
  cudaGraphExecDestroy(exec);
  SHOW(cudaDeviceSynchronize());
}

int main() {
  int *values, *host, amount = 5, constants[2] = {100, 200}, back = 0;
  cudaMalloc(&values, 32);
  cudaMallocHost(&host, 32);
  cudaGraph_t graph;
  cudaGraphCreate(&graph, 0);
  cudaGraphNode_t roots[2], kernel, copy, call, other;
  cudaMemsetParams fill{values, 0, 7, 4, 8, 1};
  SHOW(cudaGraphAddMemsetNode(&roots[0], graph, nullptr, 0, &fill));
  SHOW(cudaGraphAddMemcpyNodeToSymbol(&roots[1], graph, nullptr, 0, table, constants, 4, 8, cudaMemcpyHostToDevice));
  void* arguments[] = {&values, &amount};
  cudaKernelNodeParams launch{(void*)add, 1, 8, 0, arguments};
  SHOW(cudaGraphAddKernelNode(&kernel, graph, roots, 2, &launch));
  amount = 6;
  cudaMemcpy3DParms rows{};
  rows.srcPtr = make_cudaPitchedPtr(values, 16, 4, 2);
  rows.dstPtr = make_cudaPitchedPtr(host, 16, 4, 2);
  rows.extent = make_cudaExtent(16, 2, 1);
  rows.kind = cudaMemcpyDeviceToHost;
  SHOW(cudaGraphAddMemcpyNode(&copy, graph, &kernel, 1, &rows));
  cudaHostNodeParams printing{print, host};
  SHOW(cudaGraphAddHostNode(&call, graph, &copy, 1, &printing));
  SHOW(cudaGraphAddMemcpyNodeFromSymbol(&other, graph, &call, 1, &back, table, 4, 8, cudaMemcpyDeviceToHost));
  run(graph);
  printf("back %d\n", back);

  launch = {};
  SHOW(cudaGraphKernelNodeGetParams(kernel, &launch));
  printf("kernel %d, block %u, amount %d\n", launch.func == (void*)add, launch.blockDim.x, *(int*)launch.kernelParams[1]);
  launch.blockDim.x = 4;
  SHOW(cudaGraphKernelNodeSetParams(kernel, &launch));
  SHOW(cudaGraphMemsetNodeGetParams(roots[0], &fill));
  ++fill.value;
  SHOW(cudaGraphMemsetNodeSetParams(roots[0], &fill));
  rows = {};
  SHOW(cudaGraphMemcpyNodeGetParams(copy, &rows));
  printf("copy %d %d, %zu x %zu, pitch %zu, kind %d\n", rows.srcPtr.ptr == values, rows.dstPtr.ptr == host, rows.extent.width, rows.extent.height, rows.srcPtr.pitch, rows.kind);
  SHOW(cudaGraphMemcpyNodeSetParams1D(copy, host, values, 32, cudaMemcpyDefault));
  SHOW(cudaGraphMemcpyNodeSetParamsToSymbol(roots[1], table, constants + 1, 4, 8, cudaMemcpyHostToDevice));
  run(graph);

  cudaKernelNodeAttrValue value{};
  value.priority = -1;
  SHOW(cudaGraphKernelNodeSetAttribute(kernel, cudaKernelNodeAttributePriority, &value));
  SHOW(cudaGraphKernelNodeGetAttribute(kernel, cudaKernelNodeAttributePriority, &value));
  printf("priority %d\n", value.priority);
  SHOW(cudaGraphKernelNodeGetAttribute(copy, cudaKernelNodeAttributePriority, &value));
  SHOW(cudaGraphHostNodeGetParams(kernel, &printing));
  SHOW(cudaGraphMemsetNodeSetParams(kernel, &fill));
  SHOW(cudaGraphAddKernelNode(&other, graph, nullptr, 0, nullptr));
  launch = {(void*)add, 1, 2048, 0, arguments};
  SHOW(cudaGraphAddKernelNode(&other, graph, nullptr, 0, &launch));
  launch = {nullptr, 1, 1, 0, arguments};
  SHOW(cudaGraphAddKernelNode(&other, graph, nullptr, 0, &launch));
  fill = {values, 0, 7, 3, 8, 1};
  SHOW(cudaGraphAddMemsetNode(&other, graph, nullptr, 0, &fill));
  fill = {values, 0, 7, 4, 0, 1};
  SHOW(cudaGraphAddMemsetNode(&other, graph, nullptr, 0, &fill));
  SHOW(cudaGraphAddMemcpyNode1D(&other, graph, nullptr, 0, host, values, 0, cudaMemcpyDefault));
  SHOW(cudaGraphAddMemcpyNodeToSymbol(&other, graph, nullptr, 0, table, constants, 8, 28, cudaMemcpyHostToDevice));
  printing = {};
  SHOW(cudaGraphAddHostNode(&other, graph, nullptr, 0, &printing));
}
