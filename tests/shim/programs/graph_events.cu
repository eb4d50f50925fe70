// Event nodes time a graph's work, and order it with work outside the graph.
#include <cstdio>

#define SHOW(call) printf("%s: %s\n", #call, cudaGetErrorName(call))

__global__ void append(int* number, int digit) { *number = *number * 10 + digit; }

int main() {
  int* number;
  cudaMallocHost(&number, sizeof(int));
  *number = 0;
  cudaStream_t first, second;
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  cudaEvent_t start, end, other, found;
  for (cudaEvent_t* event : {&start, &end, &other}) cudaEventCreate(event);
  cudaGraph_t producer, consumer;
  cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
  SHOW(cudaEventRecordWithFlags(start, first, cudaEventRecordExternal));
  append<<<1, 1, 0, first>>>(number, 1);
  cudaEventRecordWithFlags(end, first, cudaEventRecordExternal);
  cudaStreamEndCapture(first, &producer);
  cudaStreamBeginCapture(second, cudaStreamCaptureModeGlobal);
  SHOW(cudaStreamWaitEvent(second, end, cudaEventWaitExternal));
  append<<<1, 1, 0, second>>>(number, 2);
  cudaStreamEndCapture(second, &consumer);

  cudaGraphNode_t wait, record;
  size_t count = 1;
  cudaGraphGetRootNodes(consumer, &wait, &count);
  cudaGraphGetRootNodes(producer, &record, &count);
  SHOW(cudaGraphEventRecordNodeGetEvent(wait, &found));
  SHOW(cudaGraphEventWaitNodeGetEvent(wait, &found));
  printf("its event: %d\n", found == end);
  cudaGraphExec_t produce, consume;
  cudaGraphInstantiate(&produce, producer);
  cudaGraphInstantiate(&consume, consumer);
  for (int turn = 0; turn < 3; ++turn) {
    cudaGraphLaunch(produce, first);
    cudaGraphLaunch(consume, second);
    cudaStreamSynchronize(second);
  }
  float time = 0;
  SHOW(cudaEventElapsedTime(&time, start, end));
  printf("%d, positive %d\n", *number, time > 0);

  SHOW(cudaGraphExecEventRecordNodeSetEvent(produce, record, other));
  SHOW(cudaEventElapsedTime(&time, other, end));
  cudaGraphLaunch(produce, first);
  SHOW(cudaEventSynchronize(end));
  SHOW(cudaEventElapsedTime(&time, other, end));
  printf("%d\n", *number);
  SHOW(cudaGraphEventWaitNodeSetEvent(wait, other));
  SHOW(cudaGraphAddEventRecordNode(&record, consumer, &wait, 1, start));
  SHOW(cudaGraphAddEventWaitNode(&wait, consumer, nullptr, 0, nullptr));
}
