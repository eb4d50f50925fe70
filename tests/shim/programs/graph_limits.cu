// What graphs refuse at their edges: flags, ownership, bodies, and captures into them.
#include <cstdio>

#define SHOW(call) printf("%s: %s\n", #call, cudaGetErrorName(call))

__global__ void nothing() {}

cudaGraph_t with_kernel() {
  cudaGraph_t graph;
  cudaGraphNode_t node;
  const cudaKernelNodeParams launch{(void*)nothing, 1, 1};
  cudaGraphCreate(&graph, 0);
  cudaGraphAddKernelNode(&node, graph, nullptr, 0, &launch);
  return graph;
}

void instantiate(cudaGraph_t graph, unsigned long long flags) {
  cudaGraphExec_t exec;
  cudaGraphInstantiateParams outcome{flags};
  const cudaError_t status = cudaGraphInstantiateWithParams(&exec, graph, &outcome);
  unsigned long long kept = 0;
  if (status == cudaSuccess) cudaGraphExecGetFlags(exec, &kept);
  printf("flags %llu: %s, result %d, kept %llu\n", flags, cudaGetErrorName(status), outcome.result_out, kept);
}

int main() {
  cudaGraph_t graph = with_kernel(), child;
  for (const int flags : {1, 2, 4, 5, 9}) instantiate(graph, flags);
  cudaGraphNode_t node;
  const cudaHostNodeParams call{[](void*) {}};
  cudaGraphAddHostNode(&node, graph, nullptr, 0, &call);
  instantiate(graph, cudaGraphInstantiateFlagDeviceLaunch);

  cudaGraphNodeParams allocation{cudaGraphNodeTypeMemAlloc};
  allocation.alloc.poolProps.allocType = cudaMemAllocationTypePinned;
  allocation.alloc.poolProps.location.type = cudaMemLocationTypeDevice;
  child = with_kernel();
  SHOW(cudaGraphAddNode(&node, child, nullptr, nullptr, 0, &allocation));
  allocation.alloc.bytesize = 64;
  SHOW(cudaGraphAddNode(&node, child, nullptr, nullptr, 0, &allocation));
  SHOW(cudaGraphAddMemFreeNode(&node, child, &node, 1, allocation.alloc.dptr));
  cudaGraphNodeParams moved{cudaGraphNodeTypeGraph};
  moved.graph = {child, cudaGraphChildGraphOwnershipMove};
  SHOW(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &moved));
  instantiate(graph, 0);
  SHOW(cudaGraphDestroy(graph));

  graph = with_kernel();
  cudaGraphNodeParams branch{cudaGraphNodeTypeConditional};
  cudaGraphConditionalHandleCreate(&branch.conditional.handle, graph);
  instantiate(graph, 0);
  branch.conditional.size = 1;
  cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &branch);
  child = branch.conditional.phGraph_out[0];
  cudaGraphAddHostNode(&node, child, nullptr, 0, &call);
  instantiate(graph, 0);
  SHOW(cudaGraphAddNode(&node, child, nullptr, nullptr, 0, &allocation));

  // A launch that may overlap its predecessor is captured with a programmatic edge.
  cudaStream_t stream;
  cudaStreamCreateWithPriority(&stream, 0, -1);
  cudaLaunchAttribute overlap{cudaLaunchAttributeProgrammaticStreamSerialization};
  overlap.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{1, 1, 0, stream, &overlap, 1};
  void* memory;
  cudaMalloc(&memory, 16);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  nothing<<<1, 1, 0, stream>>>();
  cudaLaunchKernelEx(&config, nothing);
  SHOW(cudaMemsetAsync(memory, 0, 0, stream));
  SHOW(cudaMemcpyAsync(memory, memory, 0, cudaMemcpyDefault, stream));
  SHOW(cudaStreamEndCapture(stream, &graph));
  cudaGraphNode_t from[4], to[4];
  cudaGraphEdgeData data[4];
  size_t count = 4;
  cudaGraphGetEdges(graph, from, to, data, &count);
  cudaKernelNodeAttrValue value;
  cudaGraphKernelNodeGetAttribute(to[0], cudaKernelNodeAttributePriority, &value);
  printf("%zu edge, port %d, type %d, priority %d\n", count, data[0].from_port, data[0].type, value.priority);

  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  SHOW(cudaFreeAsync(memory, stream));
  SHOW(cudaStreamEndCapture(stream, &graph));
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  SHOW(cudaStreamDestroy(stream));
  SHOW(cudaMalloc(&memory, 16));
}
