// Threads that each use their own default stream, and capture it at the same time.
// nvcc: --default-stream per-thread
#include <cstdio>
#include <set>
#include <thread>

__global__ void add(int* values, int amount) { values[threadIdx.x] += amount; }

struct Result {
  unsigned long long id;
  int last;
  cudaError_t status;
};

void work(int* values, int amount, Result* result) {
  cudaStreamGetId(nullptr, &result->id);
  cudaMemsetAsync(values, 0, 32 * sizeof(int));
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  cudaStreamBeginCapture(nullptr, cudaStreamCaptureModeThreadLocal);
  add<<<1, 32>>>(values, amount);
  add<<<1, 32, 0, cudaStreamPerThread>>>(values, 100);
  cudaStreamEndCapture(nullptr, &graph);
  cudaGraphInstantiate(&exec, graph);
  for (int turn = 0; turn < 5; ++turn) cudaGraphLaunch(exec, nullptr);
  cudaMemcpyAsync(&result->last, values + 31, sizeof(int), cudaMemcpyDeviceToHost);
  cudaStreamSynchronize(nullptr);
  cudaGraphExecDestroy(exec);
  cudaGraphDestroy(graph);
  result->status = cudaGetLastError();
}

int main() {
  int* values;
  cudaMalloc(&values, 4 * 32 * sizeof(int));
  add<<<1, 32>>>(values, 0);
  cudaDeviceSynchronize();
  Result results[4];
  std::thread threads[4];
  for (int i = 0; i < 4; ++i) threads[i] = std::thread(work, values + 32 * i, i, results + i);
  std::set<unsigned long long> ids;
  for (int i = 0; i < 4; ++i) {
    threads[i].join();
    ids.insert(results[i].id);
    printf("thread %d: %d, %s\n", i, results[i].last, cudaGetErrorName(results[i].status));
  }
  printf("%zu streams\n", ids.size());
}
