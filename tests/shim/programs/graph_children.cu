// Child graphs and clones are copies, which later changes to the original do not reach.
#include <cstdio>

#define SHOW(call) printf("%s: %s\n", #call, cudaGetErrorName(call))

__global__ void append(int* number, int digit) { *number = *number * 10 + digit; }

int* number;

cudaKernelNodeParams* appending(int digit) {
  static int kept;
  static void* arguments[] = {&number, &kept};
  static cudaKernelNodeParams launch{(void*)append, 1, 1, 0, arguments};
  kept = digit;
  return &launch;
}

void run(cudaGraphExec_t exec) {
  *number = 0;
  cudaGraphLaunch(exec, nullptr);
  cudaDeviceSynchronize();
  printf("%d\n", *number);
}

cudaGraphExec_t run(cudaGraph_t graph) {
  cudaGraphExec_t exec;
  cudaGraphInstantiate(&exec, graph);
  run(exec);
  return exec;
}

int main() {
  cudaMallocHost(&number, sizeof(int));
  cudaGraph_t child, parent, clone, inner;
  cudaGraphNode_t leaf, first, middle, last, found;
  cudaGraphCreate(&child, 0);
  cudaGraphCreate(&parent, 0);
  cudaGraphAddKernelNode(&leaf, child, nullptr, 0, appending(1));
  SHOW(cudaGraphAddChildGraphNode(&first, parent, nullptr, 0, child));
  cudaGraphAddKernelNode(&middle, parent, &first, 1, appending(2));
  cudaGraphKernelNodeSetParams(leaf, appending(3));
  cudaGraphNodeParams generic{cudaGraphNodeTypeGraph};
  generic.graph.graph = child;
  SHOW(cudaGraphAddNode(&last, parent, &middle, nullptr, 1, &generic));
  const cudaGraphExec_t exec = run(parent);

  SHOW(cudaGraphClone(&clone, parent));
  SHOW(cudaGraphNodeFindInClone(&found, middle, clone));
  cudaGraphKernelNodeSetParams(found, appending(4));
  SHOW(cudaGraphNodeFindInClone(&found, leaf, clone));
  SHOW(cudaGraphNodeFindInClone(&found, middle, parent));
  SHOW(cudaGraphChildGraphNodeGetGraph(middle, &inner));
  SHOW(cudaGraphChildGraphNodeGetGraph(first, &inner));
  size_t count = 1;
  cudaGraphGetNodes(inner, &found, &count);
  SHOW(cudaGraphKernelNodeSetParams(found, appending(5)));
  run(parent);
  run(clone);
  run(exec);

  SHOW(cudaGraphExecKernelNodeSetParams(exec, found, appending(6)));
  SHOW(cudaGraphExecKernelNodeSetParams(exec, leaf, appending(6)));
  cudaGraphKernelNodeSetParams(leaf, appending(7));
  SHOW(cudaGraphExecChildGraphNodeSetParams(exec, last, child));
  run(exec);
  cudaGraphAddEmptyNode(&found, child, &leaf, 1);
  SHOW(cudaGraphExecChildGraphNodeSetParams(exec, last, child));
  SHOW(cudaGraphDestroyNode(first));
  run(parent);
  SHOW(cudaGraphDestroy(parent));
  run(exec);
}
