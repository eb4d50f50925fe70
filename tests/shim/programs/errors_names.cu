// The names and texts of errors in both APIs, and each thread's last error.
// nvcc: -lcuda
#include <thread>

#include "show.cuh"

int main() {
  for (int code : {0,   1,   2,   3,   4,   9,   12,  13,  17,  20,  21,  35,  52,  98,  100, 101,
                   200, 201, 209, 215, 217, 218, 301, 400, 401, 500, 600, 700, 701, 704, 705, 709,
                   710, 712, 713, 715, 716, 719, 720, 800, 801, 900, 901, 912, 999, 4321}) {
    const auto error = static_cast<cudaError_t>(code);
    printf("%d %s: %s\n", code, cudaGetErrorName(error), cudaGetErrorString(error));
    const char *name = "unset", *text = "unset";
    const CUresult status = cuGetErrorName(static_cast<CUresult>(code), &name);
    cuGetErrorString(static_cast<CUresult>(code), &text);
    printf("  %d %s: %s\n", status, name ? name : "null", text ? text : "null");
  }

  SHOW(cudaSetDevice(-1));
  SHOW(cudaDeviceSynchronize());
  SHOW(cudaPeekAtLastError());
  std::thread([] { SHOW(cudaGetLastError()); }).join();
  SHOW(cudaGetDevice(nullptr));
  SHOW(cudaGetLastError());
  SHOW(cudaGetLastError());
}
