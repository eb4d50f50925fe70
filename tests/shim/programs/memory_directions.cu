// Each kind of copy with each kind of memory at its ends, right or wrong.
#include "show.cuh"

int main() {
  const char* names[] = {"pageable", "pinned", "device", "managed"};
  const char* kinds[] = {"HostToHost", "HostToDevice", "DeviceToHost", "DeviceToDevice", "Default"};
  int pageable[8] = {}, *memory[4] = {pageable};
  MUST(cudaMallocHost(&memory[1], 32));
  MUST(cudaMalloc(&memory[2], 32));
  MUST(cudaMallocManaged(&memory[3], 32));
  for (int kind = 4; kind >= 0; --kind) {
    for (int to = 0; to < 4; ++to) {
      printf("%s, to %s:", kinds[kind], names[to]);
      for (int from = 0; from < 4; ++from) {
        printf(" %d", cudaMemcpy(memory[to], memory[from] + 4, 16, (cudaMemcpyKind)kind));
        printf("/%d", cudaMemcpy2D(memory[to], 8, memory[from] + 4, 8, 4, 2, (cudaMemcpyKind)kind));
        MUST(cudaDeviceSynchronize());
        fflush(stdout);
      }
      printf("\n");
    }
  }
}
