// Edges in any order, their data, their removal, and cycles.
#include <algorithm>
#include <cstdio>
#include <cstring>

#define SHOW(call) printf("%s: %s\n", #call, cudaGetErrorName(call))

__global__ void append(int* number, int digit) { *number = *number * 10 + digit; }

cudaGraph_t graph;
cudaGraphNode_t nodes[4];
int* number;

int index_of(cudaGraphNode_t node) { return std::find(nodes, nodes + 4, node) - nodes; }

cudaError_t connect(int from, int to, const cudaGraphEdgeData* data = nullptr) {
  return cudaGraphAddDependencies(graph, nodes + from, nodes + to, data, 1);
}

cudaError_t disconnect(int from, int to, const cudaGraphEdgeData* data = nullptr) {
  return cudaGraphRemoveDependencies(graph, nodes + from, nodes + to, data, 1);
}

void run() {
  cudaGraphExec_t exec;
  cudaGraphInstantiateParams outcome{};
  const cudaError_t status = cudaGraphInstantiateWithParams(&exec, graph, &outcome);
  *number = 0;
  if (status == cudaSuccess) cudaGraphLaunch(exec, nullptr);
  cudaDeviceSynchronize();
  printf("%s, result %d, order %d\n", cudaGetErrorName(status), outcome.result_out, *number);
}

int main() {
  cudaMallocHost(&number, sizeof(int));
  SHOW(cudaGraphCreate(&graph, 1));
  cudaGraphCreate(&graph, 0);
  run();
  for (int digit = 1; digit <= 4; ++digit) {
    void* arguments[] = {&number, &digit};
    const cudaKernelNodeParams launch{(void*)append, 1, 1, 0, arguments};
    cudaGraphAddKernelNode(&nodes[digit - 1], graph, nullptr, 0, &launch);
  }
  connect(3, 1), connect(1, 2), connect(2, 0);
  run();
  cudaGraphNode_t from[5], to[5], extra;
  size_t count = 5;
  SHOW(cudaGraphGetEdges(graph, from, to, nullptr, &count));
  for (size_t i = 0; i < count; ++i) printf("%d -> %d\n", index_of(from[i]), index_of(to[i]));
  printf("the rest is null: %d\n", !from[3] && !to[4]);
  SHOW(cudaGraphGetRootNodes(graph, from, &count));
  printf("%zu root, %d\n", count, index_of(from[0]));
  SHOW(cudaGraphNodeGetDependentNodes(nodes[1], to, nullptr, &count));
  printf("%zu dependent, %d\n", count, index_of(to[0]));
  count = 0;
  SHOW(cudaGraphGetNodes(graph, from, &count));
  SHOW(cudaGraphGetNodes(graph, nullptr, nullptr));
  SHOW(connect(3, 1));
  SHOW(connect(1, 1));
  SHOW(disconnect(0, 1));
  from[0] = from[1] = nodes[0];
  SHOW(cudaGraphAddEmptyNode(&extra, graph, from, 2));
  SHOW(cudaGraphAddEmptyNode(&extra, graph, nullptr, 1));
  cudaGraph_t another;
  cudaGraphCreate(&another, 0);
  SHOW(cudaGraphAddEmptyNode(&extra, another, nodes, 1));
  SHOW(connect(0, 3));
  run();
  SHOW(disconnect(0, 3));
  SHOW(cudaGraphDestroyNode(nodes[1]));
  connect(0, 3);
  run();

  const cudaGraphEdgeData early{cudaGraphKernelNodePortProgrammatic, 0, cudaGraphDependencyTypeProgrammatic};
  const cudaGraphEdgeData wrong{0, 1};
  SHOW(connect(2, 3, &wrong));
  SHOW(connect(2, 3, &early));
  cudaGraphEdgeData data[5];
  count = 5;
  SHOW(cudaGraphGetEdges(graph, from, to, nullptr, &count));
  count = 5;
  SHOW(cudaGraphGetEdges(graph, from, to, data, &count));
  printf("%zu edges, %d programmatic\n", count, data[0].type + data[1].type + data[2].type);
  SHOW(disconnect(2, 3));
  SHOW(disconnect(2, 3, &early));

  SHOW(cudaGraphDebugDotPrint(graph, "/nonexistent/graph.dot", 0));
  char path[] = "/tmp/graph_edges_XXXXXX", text[4096]{};
  fclose(fdopen(mkstemp(path), "r"));
  SHOW(cudaGraphDebugDotPrint(graph, path, 0));
  if (fread(text, 1, sizeof text - 1, fopen(path, "r")) > 0)
    printf("%.7s, names the kernel: %d\n", text, strstr(text, "append") != nullptr);
  remove(path);
}
