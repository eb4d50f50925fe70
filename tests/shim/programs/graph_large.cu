// Graphs of many nodes: a chain that is connected backwards, and a fan.
#include <cstdio>
#include <vector>

constexpr size_t size = 5000;

__global__ void increment(int* count) { atomicAdd(count, 1); }

void run(cudaGraph_t graph, int* count) {
  size_t nodes, edges;
  cudaGraphGetNodes(graph, nullptr, &nodes);
  cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &edges);
  cudaGraphExec_t exec;
  cudaGraphInstantiate(&exec, graph);
  cudaGraphExecUpdateResultInfo outcome;
  cudaGraphExecUpdate(exec, graph, &outcome);
  cudaGraphLaunch(exec, nullptr);
  cudaDeviceSynchronize();
  printf("%zu nodes, %zu edges, count %d, %s\n", nodes, edges, *count, cudaGetErrorName(cudaGetLastError()));
  cudaGraphExecDestroy(exec);
}

int main() {
  int* count;
  cudaMallocHost(&count, sizeof(int));
  *count = 0;
  void* arguments[] = {&count};
  const cudaKernelNodeParams launch{(void*)increment, 1, 1, 0, arguments};
  cudaGraph_t graph;
  cudaGraphCreate(&graph, 0);
  std::vector<cudaGraphNode_t> nodes(size);
  for (size_t i = 0; i < size; ++i) {
    i % 100 == 0 ? cudaGraphAddKernelNode(&nodes[i], graph, nullptr, 0, &launch)
                 : cudaGraphAddEmptyNode(&nodes[i], graph, nullptr, 0);
  }
  cudaGraphAddDependencies(graph, &nodes[1], &nodes[0], nullptr, size - 1);
  run(graph, count);
  cudaGraphRemoveDependencies(graph, &nodes[1], &nodes[0], nullptr, size - 1);
  cudaGraphNode_t last;
  cudaGraphAddKernelNode(&last, graph, nodes.data(), size, &launch);
  for (size_t i = 0; i < size / 2; ++i) cudaGraphDestroyNode(nodes[i]);
  run(graph, count);
}
