// The textbook program, with templates, a struct as an argument and a grid of three dimensions.
#include "show.cuh"

template <class T>
__global__ void axpy(int n, T a, const T* x, T* y) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    y[i] += a * x[i];
  }
}

struct Padded {
  char tag;
  double scale;
  short offset;
};

__global__ void place(char unused, Padded padded, int* out) {
  const int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  atomicAdd(&out[block], padded.tag + padded.scale * threadIdx.z + padded.offset * threadIdx.y);
}

template <class T>
void run(const char* label) {
  constexpr int n = 1000;
  T host[n], *x, *y;
  for (int i = 0; i < n; ++i) host[i] = i;
  MUST(cudaMalloc(&x, sizeof host));
  MUST(cudaMalloc(&y, sizeof host));
  MUST(cudaMemcpy(x, host, sizeof host, cudaMemcpyHostToDevice));
  MUST(cudaMemcpy(y, x, sizeof host, cudaMemcpyDeviceToDevice));
  axpy<T><<<3, 128>>>(n, 2.5, x, y);
  download(label, y + n - 4, 4);
  MUST(cudaFree(x));
  MUST(cudaFree(y));
}

int main() {
  run<float>("float");
  run<double>("double");
  int* out;
  MUST(cudaMalloc(&out, 12 * sizeof(int)));
  MUST(cudaMemset(out, 0, 12 * sizeof(int)));
  place<<<dim3(2, 3, 2), dim3(2, 3, 4)>>>('x', {1, 2.0, 3}, out);
  download("blocks", out, 12);
  return 7;
}
