// Changes to an executable graph: node by node, and from a new capture.
#include <cstdio>

#define SHOW(call) printf("%s: %s\n", #call, cudaGetErrorName(call))

__global__ void add(int* values, int amount) { values[threadIdx.x] += amount; }
__global__ void scale(int* values, int factor) { values[threadIdx.x] *= factor; }
void print(void* values) { printf("values %d %d\n", ((int*)values)[0], ((int*)values)[3]); }

int *values, *host;
cudaStream_t stream;
cudaGraphExec_t exec;

cudaGraph_t capture(void (*middle)()) {
  cudaGraph_t graph;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaMemsetAsync(values, 1, 16, stream);
  middle();
  cudaMemcpyAsync(host, values, 16, cudaMemcpyDeviceToHost, stream);
  cudaLaunchHostFunc(stream, print, host);
  cudaStreamEndCapture(stream, &graph);
  return graph;
}

void run() {
  cudaGraphLaunch(exec, stream);
  cudaStreamSynchronize(stream);
}

void update(const char* change, cudaGraph_t graph) {
  cudaGraphExecUpdateResultInfo outcome;
  const cudaError_t status = cudaGraphExecUpdate(exec, graph, &outcome);
  printf("%s: %s, result %d, names a node %d\n", change, cudaGetErrorName(status), outcome.result,
         outcome.errorNode != nullptr);
  cudaGraphDestroy(graph);
  run();
}

int main() {
  cudaMalloc(&values, 16);
  cudaMallocHost(&host, 32);
  cudaStreamCreate(&stream);
  const cudaGraph_t graph = capture([] { add<<<1, 4, 0, stream>>>(values, 1); });
  SHOW(cudaGraphInstantiateWithFlags(&exec, graph, 1 << 20));
  SHOW(cudaGraphInstantiateWithFlags(&exec, graph, cudaGraphInstantiateFlagUpload));
  SHOW(cudaGraphInstantiateWithFlags(&exec, graph, cudaGraphInstantiateFlagUseNodePriority));
  unsigned long long flags;
  cudaGraphExecGetFlags(exec, &flags);
  printf("flags %llu\n", flags);
  SHOW(cudaGraphUpload(exec, stream));
  run();
  update("an argument", capture([] { add<<<1, 2, 0, stream>>>(values, 2); }));
  update("the kernel", capture([] { scale<<<1, 4, 0, stream>>>(values, 2); }));
  update("fewer nodes", capture([] {}));
  update("a node's type", capture([] { cudaLaunchHostFunc(stream, print, host); }));
  cudaGraphNode_t nodes[4];
  size_t count = 4;
  cudaGraph_t rewired = capture([] { add<<<1, 4, 0, stream>>>(values, 3); });
  cudaGraphGetNodes(rewired, nodes, &count);
  cudaGraphAddDependencies(rewired, &nodes[0], &nodes[2], nullptr, 1);
  update("one more edge", rewired);

  cudaGraphGetNodes(graph, nodes, &count);
  int amount = 40;
  void* arguments[] = {&values, &amount};
  cudaKernelNodeParams launch{(void*)add, 1, 4, 0, arguments};
  cudaMemsetParams fill{values, 0, 0, 1, 16, 1};
  cudaHostNodeParams call{print, host + 4};
  SHOW(cudaGraphExecMemsetNodeSetParams(exec, nodes[0], &fill));
  SHOW(cudaGraphExecKernelNodeSetParams(exec, nodes[1], &launch));
  SHOW(cudaGraphExecMemcpyNodeSetParams1D(exec, nodes[2], host + 4, values, 16, cudaMemcpyDeviceToHost));
  SHOW(cudaGraphExecHostNodeSetParams(exec, nodes[3], &call));
  SHOW(cudaGraphExecHostNodeSetParams(exec, nodes[0], &call));
  fill = {values, 8, 0, 1, 8, 2};
  SHOW(cudaGraphExecMemsetNodeSetParams(exec, nodes[0], &fill));
  run();
  unsigned is_enabled;
  SHOW(cudaGraphNodeSetEnabled(exec, nodes[0], 0));
  SHOW(cudaGraphNodeSetEnabled(exec, nodes[3], 0));
  SHOW(cudaGraphNodeGetEnabled(exec, nodes[0], &is_enabled));
  printf("enabled %u\n", is_enabled);
  run();
  update("with a disabled node", capture([] { add<<<1, 4, 0, stream>>>(values, 3); }));
  SHOW(cudaGraphLaunch(nullptr, stream));
  SHOW(cudaGraphExecDestroy(nullptr));
}
