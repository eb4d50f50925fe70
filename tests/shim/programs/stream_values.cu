// The driver's waits for values in memory and its writes of them, in streams and in a graph.
// nvcc: -lcuda
#include <cuda.h>

#include <cstdio>

#define SHOW(call) show(#call, call)
void show(const char* call, CUresult status) {
  const char* name;
  cuGetErrorName(status, &name);
  printf("%s: %s\n", call, name);
}

int main() {
  CUcontext context, found;
  cuInit(0);
  cuDevicePrimaryCtxRetain(&context, 0);
  cuCtxPushCurrent(context);
  CUstream stream;
  cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING);
  SHOW(cuStreamGetCtx(stream, &found));
  printf("its context: %d\n", found == context);
  volatile cuuint64_t* words;
  cuMemHostAlloc((void**)&words, 64, CU_MEMHOSTALLOC_DEVICEMAP);
  words[0] = words[1] = words[2] = 0;
  const auto flag = (CUdeviceptr)words, answer = flag + 8;

  SHOW(cuStreamWaitValue32(stream, flag, 5, CU_STREAM_WAIT_VALUE_GEQ));
  SHOW(cuStreamWriteValue64(stream, answer, 1ull << 40, 0));
  SHOW(cuStreamQuery(stream));
  printf("answer %llu\n", (unsigned long long)words[1]);
  words[0] = 6;
  SHOW(cuStreamSynchronize(stream));
  printf("answer %llu\n", (unsigned long long)words[1]);
  SHOW(cuStreamWriteValue32(stream, 0, 1, 0));
  SHOW(cuStreamWaitValue32(stream, flag, 1, 7));

  CUstreamBatchMemOpParams batch[2]{};
  batch[0].waitValue = {CU_STREAM_MEM_OP_WAIT_VALUE_32, flag, {2}, CU_STREAM_WAIT_VALUE_AND};
  batch[1].writeValue = {CU_STREAM_MEM_OP_WRITE_VALUE_32, flag + 16, {77}};
  CUgraph graph;
  cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
  SHOW(cuStreamBatchMemOp(stream, 2, batch, 0));
  SHOW(cuStreamEndCapture(stream, &graph));
  CUgraphNode node;
  size_t count = 1;
  cuGraphGetNodes(graph, &node, &count);
  CUDA_BATCH_MEM_OP_NODE_PARAMS parameters{};
  SHOW(cuGraphBatchMemOpNodeGetParams(node, &parameters));
  printf("%u operations, third word %d\n", parameters.count, (int)words[2]);
  CUgraphExec exec;
  cuGraphInstantiate(&exec, graph, 0);
  SHOW(cuGraphLaunch(exec, stream));
  cuStreamSynchronize(stream);
  printf("third word %d\n", (int)words[2]);
}
