// Captures work that forks and joins, and edits a capture as libraries do.
#include <cstdio>

#define SHOW(call) printf("%s: %s\n", #call, cudaGetErrorName(call))

__global__ void add(int* values, int amount) { values[threadIdx.x] += amount; }
void print(void* values) { printf("host: %d %d\n", ((int*)values)[0], ((int*)values)[32]); }

void describe(cudaGraph_t graph) {
  cudaGraphNode_t nodes[16];
  size_t count = 16;
  cudaGraphGetNodes(graph, nodes, &count);
  for (size_t i = 0; i < count; ++i) {
    cudaGraphNodeType type;
    size_t before = 0;
    cudaGraphNodeGetType(nodes[i], &type);
    cudaGraphNodeGetDependencies(nodes[i], nullptr, nullptr, &before);
    printf("node %zu: type %d, %zu dependencies\n", i, type, before);
  }
}

void run(cudaGraph_t graph, cudaStream_t stream) {
  cudaGraphExec_t exec;
  cudaGraphInstantiate(&exec, graph);
  cudaGraphLaunch(exec, stream);
  SHOW(cudaStreamSynchronize(stream));
}

int main() {
  int *values, *host;
  cudaMalloc(&values, 256);
  cudaMallocHost(&host, 256);
  cudaStream_t origin, side;
  cudaStreamCreate(&origin);
  cudaStreamCreate(&side);
  cudaEvent_t fork, join;
  cudaEventCreate(&fork);
  cudaEventCreate(&join);
  cudaGraph_t graph, seen;
  cudaStreamBeginCapture(origin, cudaStreamCaptureModeGlobal);
  cudaMemsetAsync(values, 0, 256, origin);
  cudaEventRecord(fork, origin);
  cudaStreamWaitEvent(side, fork);
  add<<<1, 32, 0, origin>>>(values, 1);
  add<<<1, 32, 0, side>>>(values + 32, 2);
  cudaEventRecord(join, side);
  cudaStreamWaitEvent(origin, join);

  cudaStreamCaptureStatus status;
  unsigned long long id, side_id;
  const cudaGraphNode_t* ends;
  size_t count;
  SHOW(cudaStreamGetCaptureInfo(side, &status, &side_id));
  SHOW(cudaStreamGetCaptureInfo(origin, &status, &id, &seen, &ends, nullptr, &count));
  printf("status %d, same id %d, %zu ends\n", status, id == side_id, count);
  cudaGraphNode_t middle;
  SHOW(cudaGraphAddEmptyNode(&middle, seen, ends, count));
  SHOW(cudaStreamUpdateCaptureDependencies(origin, &middle, nullptr, 1, cudaStreamSetCaptureDependencies));
  cudaMemcpyAsync(host, values, 256, cudaMemcpyDeviceToHost, origin);
  cudaLaunchHostFunc(origin, print, host);
  SHOW(cudaStreamEndCapture(origin, &graph));
  cudaStreamIsCapturing(side, &status);
  printf("same graph %d, status %d\n", graph == seen, status);
  describe(graph);
  run(graph, origin);

  cudaGraphNode_t nodes[6];
  count = 6;
  cudaGraphGetNodes(graph, nodes, &count);
  SHOW(cudaStreamBeginCaptureToGraph(side, graph, &nodes[5], nullptr, 1, cudaStreamCaptureModeRelaxed));
  add<<<1, 64, 0, side>>>(host, 10);
  cudaLaunchHostFunc(side, print, host);
  SHOW(cudaStreamEndCapture(side, nullptr));
  run(graph, origin);

  // The origin waits for work that follows its own.
  cudaStreamBeginCapture(origin, cudaStreamCaptureModeGlobal);
  add<<<1, 32, 0, origin>>>(values, 1);
  cudaEventRecord(fork, origin);
  cudaStreamWaitEvent(side, fork);
  add<<<1, 32, 0, side>>>(values, 1);
  cudaEventRecord(join, side);
  cudaStreamWaitEvent(origin, join);
  add<<<1, 32, 0, origin>>>(values, 1);
  cudaStreamEndCapture(origin, &graph);
  describe(graph);
}
