// Conditional nodes: if and else, switch, and a loop with a branch in it.
#include <cstdio>

#define SHOW(call) printf("%s: %s\n", #call, cudaGetErrorName(call))

__global__ void choose(cudaGraphConditionalHandle handle, const int* value, int mask) {
  cudaGraphSetConditional(handle, *value & mask);
}
__global__ void append(int* number, int digit) { *number = *number * 10 + digit; }
__global__ void count_down(int* value) { --*value; }

int *value, *number;
cudaStream_t stream;
cudaGraphNode_t node;

/// Adds a test of `*value & mask` and a conditional node after it.
cudaGraph_t* add_conditional(cudaGraph_t graph, cudaGraphConditionalNodeType type, unsigned size, int mask, cudaGraphConditionalHandle* handle) {
  cudaGraphConditionalHandleCreate(handle, graph);
  void* arguments[] = {handle, &value, &mask};
  const cudaKernelNodeParams test{(void*)choose, 1, 1, 0, arguments};
  cudaGraphNode_t before;
  cudaGraphAddKernelNode(&before, graph, nullptr, 0, &test);
  cudaGraphNodeParams parameters{cudaGraphNodeTypeConditional};
  parameters.conditional = {*handle, type, size};
  SHOW(cudaGraphAddNode(&node, graph, &before, nullptr, 1, &parameters));
  return parameters.conditional.phGraph_out;
}

void fill_bodies(cudaGraph_t* bodies, int count) {
  for (int i = 0; i < count; ++i) {
    cudaStreamBeginCaptureToGraph(stream, bodies[i], nullptr, nullptr, 0, cudaStreamCaptureModeGlobal);
    append<<<1, 1, 0, stream>>>(number, i + 1);
    cudaStreamEndCapture(stream, nullptr);
  }
}

void run(cudaGraph_t graph) {
  cudaGraphExec_t exec;
  SHOW(cudaGraphInstantiate(&exec, graph));
  for (int input = 0; input < 5; ++input) {
    *value = input, *number = 0;
    cudaGraphLaunch(exec, stream);
    cudaStreamSynchronize(stream);
    printf("%d gives %d\n", input, *number);
  }
}

int main() {
  cudaMallocHost(&value, 2 * sizeof(int));
  number = value + 1;
  cudaStreamCreate(&stream);
  cudaGraph_t graph, clone;
  cudaGraphConditionalHandle handle, inner;
  for (const unsigned size : {1, 2, 3}) {
    cudaGraphCreate(&graph, 0);
    const auto type = size < 3 ? cudaGraphCondTypeIf : cudaGraphCondTypeSwitch;
    fill_bodies(add_conditional(graph, type, size, 7, &handle), size);
    run(graph);
  }

  cudaGraphCreate(&graph, 0);
  const cudaGraph_t body = *add_conditional(graph, cudaGraphCondTypeWhile, 1, 7, &handle);
  fill_bodies(add_conditional(body, cudaGraphCondTypeIf, 2, 1, &inner), 2);
  cudaStreamBeginCaptureToGraph(stream, body, &node, nullptr, 1, cudaStreamCaptureModeGlobal);
  count_down<<<1, 1, 0, stream>>>(value);
  choose<<<1, 1, 0, stream>>>(handle, value, 7);
  cudaStreamEndCapture(stream, nullptr);
  run(graph);
  cudaGraphExec_t exec;
  SHOW(cudaGraphInstantiate(&exec, graph));
  SHOW(cudaGraphClone(&clone, graph));
  cudaGraphCreate(&clone, 0);
  SHOW(cudaGraphAddChildGraphNode(&node, clone, nullptr, 0, graph));

  // The default value holds at the start of each launch.
  cudaGraphCreate(&graph, 0);
  cudaGraphConditionalHandleCreate(&handle, graph, 1, cudaGraphCondAssignDefault);
  SHOW(cudaGraphInstantiate(&exec, graph));
  cudaGraphNodeParams loop{cudaGraphNodeTypeConditional};
  loop.conditional = {handle, cudaGraphCondTypeWhile, 2};
  SHOW(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &loop));
  loop.conditional.size = 1;
  SHOW(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &loop));
  cudaStreamBeginCaptureToGraph(stream, loop.conditional.phGraph_out[0], nullptr, nullptr, 0, cudaStreamCaptureModeGlobal);
  append<<<1, 1, 0, stream>>>(number, 7);
  choose<<<1, 1, 0, stream>>>(handle, value, 0);
  cudaStreamEndCapture(stream, nullptr);
  run(graph);
  loop.conditional = {handle, cudaGraphCondTypeIf, 1};
  SHOW(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &loop));

  cudaGraphCreate(&graph, 0);
  const cudaHostNodeParams call{[](void*) {}};
  clone = *add_conditional(graph, cudaGraphCondTypeIf, 1, 1, &handle);
  SHOW(cudaGraphAddHostNode(&node, clone, nullptr, 0, &call));
  SHOW(cudaGraphInstantiate(&exec, graph));
}
