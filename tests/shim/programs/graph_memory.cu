// Memory that graphs allocate and free, and what such graphs may not do.
#include <cstdio>

#define SHOW(call) printf("%s: %s\n", #call, cudaGetErrorName(call))

__global__ void count(int* values) { values[threadIdx.x] = threadIdx.x; }

bool is_positive(cudaGraphMemAttributeType which) {
  unsigned long long bytes = 0;
  cudaDeviceGetGraphMemAttribute(0, which, &bytes);
  return bytes > 0;
}

void print_usage() {
  printf("used %d, reserved %d, at most %d\n", is_positive(cudaGraphMemAttrUsedMemCurrent),
         is_positive(cudaGraphMemAttrReservedMemCurrent), is_positive(cudaGraphMemAttrReservedMemHigh));
}

int main() {
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  int *values, *host;
  cudaMallocHost(&host, 128);
  cudaGraph_t graph, other;
  cudaGraphExec_t exec, second;
  print_usage();

  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  SHOW(cudaMallocAsync(&values, 128, stream));
  count<<<1, 32, 0, stream>>>(values);
  SHOW(cudaMemcpyAsync(host, values, 128, cudaMemcpyDeviceToHost, stream));
  SHOW(cudaFreeAsync(values, stream));
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&exec, graph);
  for (int turn = 0; turn < 3; ++turn) cudaGraphLaunch(exec, stream);
  SHOW(cudaStreamSynchronize(stream));
  printf("%d\n", host[31]);
  cudaGraphNode_t nodes[4], node;
  size_t size = 4;
  cudaGraphGetNodes(graph, nodes, &size);
  cudaMemAllocNodeParams allocation{};
  void* freed;
  SHOW(cudaGraphMemAllocNodeGetParams(nodes[0], &allocation));
  SHOW(cudaGraphMemFreeNodeGetParams(nodes[3], &freed));
  printf("%zu bytes, %d %d\n", allocation.bytesize, allocation.dptr == values, freed == values);
  SHOW(cudaGraphInstantiate(&second, graph));
  SHOW(cudaGraphClone(&other, graph));
  SHOW(cudaGraphDestroyNode(nodes[2]));
  SHOW(cudaGraphRemoveDependencies(graph, &nodes[0], &nodes[1], nullptr, 1));
  SHOW(cudaGraphAddMemFreeNode(&node, graph, &nodes[3], 1, values));
  cudaGraphCreate(&other, 0);
  SHOW(cudaGraphAddChildGraphNode(&node, other, nullptr, 0, graph));
  SHOW(cudaGraphAddMemFreeNode(&node, other, nullptr, 0, values));
  SHOW(cudaGraphAddMemFreeNode(&node, other, nullptr, 0, host));
  cudaGraphExecDestroy(exec);
  cudaGraphDestroy(graph);
  cudaGraphDestroy(other);

  // An allocation that outlives its graph's launch.
  cudaGraphCreate(&graph, 0);
  SHOW(cudaGraphAddMemAllocNode(&node, graph, nullptr, 0, &allocation));
  values = static_cast<int*>(allocation.dptr);
  cudaMemsetParams fill{values, 0, 9, 4, 32, 1};
  SHOW(cudaGraphAddMemsetNode(&node, graph, &node, 1, &fill));
  cudaGraphInstantiate(&exec, graph);
  SHOW(cudaGraphLaunch(exec, stream));
  SHOW(cudaMemcpy(host, values, 128, cudaMemcpyDeviceToHost));
  printf("%d\n", host[31]);
  print_usage();
  SHOW(cudaGraphLaunch(exec, stream));
  SHOW(cudaFreeAsync(values, stream));
  SHOW(cudaGraphLaunch(exec, stream));
  cudaGraphCreate(&other, 0);
  SHOW(cudaGraphAddMemFreeNode(&node, other, nullptr, 0, values));
  cudaGraphInstantiate(&second, other);
  SHOW(cudaGraphLaunch(second, stream));
  SHOW(cudaGraphLaunch(second, stream));
  cudaGraphExecDestroy(second);
  cudaGraphExecDestroy(exec);
  SHOW(cudaGraphInstantiate(&exec, graph, cudaGraphInstantiateFlagAutoFreeOnLaunch));
  for (int turn = 0; turn < 2; ++turn) SHOW(cudaGraphLaunch(exec, stream));
  cudaStreamSynchronize(stream);
  SHOW(cudaFree(values));
  SHOW(cudaDeviceGraphMemTrim(0));
  print_usage();
  unsigned long long bytes = 0;
  SHOW(cudaDeviceSetGraphMemAttribute(0, cudaGraphMemAttrReservedMemHigh, &bytes));
  SHOW(cudaDeviceSetGraphMemAttribute(0, cudaGraphMemAttrUsedMemCurrent, &bytes));
  SHOW(cudaDeviceGraphMemTrim(99));
  print_usage();
}
