// What a capture forbids, and what becomes of it.
#include <cstdio>
#include <thread>

#define SHOW(call) printf("%s: %s\n", #call, cudaGetErrorName(call))

cudaStream_t stream, other;
cudaEvent_t event, earlier;
cudaGraph_t graph;

#define CAPTURING(mode, call)                                                        \
  {                                                                                  \
    cudaStreamBeginCapture(stream, cudaStreamCaptureMode##mode);                     \
    nothing<<<1, 1, 0, stream>>>();                                                  \
    const cudaError_t status = call;                                                 \
    printf("%s, %s: %s, then %s\n", #mode, #call, cudaGetErrorName(status),          \
           cudaGetErrorName(cudaStreamEndCapture(stream, &graph)));                  \
  }

__global__ void nothing() {}
void ignore(cudaStream_t, cudaError_t, void*) {}

cudaError_t allocate() {
  void* memory;
  return cudaMalloc(&memory, 16);
}

cudaError_t end_capture() { return cudaStreamEndCapture(stream, &graph); }

cudaError_t in_thread(cudaError_t (*call)()) {
  cudaError_t status;
  std::thread([&] { status = call(); }).join();
  return status;
}

cudaError_t allocate_relaxed() {
  cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
  cudaThreadExchangeStreamCaptureMode(&mode);
  const cudaError_t status = allocate();
  cudaThreadExchangeStreamCaptureMode(&mode);
  return status;
}

cudaError_t fork_work() {
  cudaEventRecord(event, stream);
  cudaStreamWaitEvent(other, event);
  cudaGetLastError();
  nothing<<<1, 1, 0, other>>>();
  return cudaGetLastError();
}

int main() {
  cudaStreamCreate(&stream);
  cudaStreamCreate(&other);
  cudaEventCreate(&event);
  cudaEventCreate(&earlier);
  nothing<<<1, 1>>>();
  cudaEventRecord(earlier, other);
  cudaDeviceSynchronize();
  cudaStreamCaptureStatus state;
  SHOW(cudaStreamBeginCapture(cudaStreamLegacy, cudaStreamCaptureModeGlobal));
  SHOW(end_capture());
  SHOW(cudaStreamUpdateCaptureDependencies(stream, nullptr, nullptr, 0));
  CAPTURING(Global, cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  cudaGraphExec_t exec;
  cudaGraphCreate(&graph, 0);
  cudaGraphInstantiate(&exec, graph);
  CAPTURING(Global, cudaGraphLaunch(exec, stream));
  CAPTURING(Global, cudaStreamSynchronize(stream));
  CAPTURING(Global, cudaStreamQuery(stream));
  CAPTURING(Global, cudaStreamSynchronize(other));
  CAPTURING(Global, cudaStreamQuery(other));
  CAPTURING(Global, cudaEventQuery(earlier));
  CAPTURING(Relaxed, cudaDeviceSynchronize());
  CAPTURING(Global, cudaStreamAddCallback(stream, ignore, nullptr, 0));
  CAPTURING(Global, cudaEventRecord(event, cudaStreamLegacy));
  CAPTURING(Global, cudaStreamIsCapturing(cudaStreamLegacy, &state));
  CAPTURING(Global, cudaStreamWaitEvent(stream, earlier));
  CAPTURING(Global, allocate());
  CAPTURING(Global, allocate_relaxed());
  CAPTURING(Global, in_thread(allocate));
  CAPTURING(ThreadLocal, in_thread(allocate));
  CAPTURING(Relaxed, allocate());
  CAPTURING(Relaxed, in_thread(end_capture));
  CAPTURING(Global, fork_work());
  CAPTURING(Global, (cudaEventRecord(event, stream), cudaEventQuery(event)));
  CAPTURING(Global, cudaEventRecord(event, stream));
  SHOW(cudaEventQuery(event));
  SHOW(cudaEventSynchronize(event));
  SHOW(cudaStreamWaitEvent(other, event));
  CAPTURING(Global, (fork_work(), cudaStreamEndCapture(other, &graph)));
  CAPTURING(Global, in_thread(end_capture));
}
