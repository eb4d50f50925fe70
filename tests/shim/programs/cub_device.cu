// CUB's device-wide scan, selection and radix sort, over several tiles.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

#include "show.cuh"

constexpr int n = 20000;

__global__ void generate(unsigned* values) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  values[i] = i * 2654435761U >> 20;
}

/// Calls an algorithm for the size of its scratch memory, and then to run it.
template <class Algorithm>
void run(Algorithm algorithm) {
  void* scratch = nullptr;
  size_t bytes = 0;
  MUST(algorithm(scratch, bytes));
  MUST(cudaMalloc(&scratch, bytes));
  MUST(algorithm(scratch, bytes));
  MUST(cudaFree(scratch));
}

int main() {
  unsigned *a, *b, *count;
  MUST(cudaMalloc(&a, n * 4));
  MUST(cudaMalloc(&b, n * 4));
  MUST(cudaMalloc(&count, 4));
  generate<<<n / 100, 100>>>(a);
  run([&](void* s, size_t& bytes) { return cub::DeviceScan::InclusiveSum(s, bytes, a, b, n); });
  download("sums", b + n - 4, 4);
  run([&](void* s, size_t& bytes) {
    return cub::DeviceRadixSort::SortKeys(s, bytes, a, b, n, 0, 12);
  });
  download("sorted", b + n / 2, 8);
  run([&](void* s, size_t& bytes) { return cub::DeviceSelect::Unique(s, bytes, b, a, count, n); });
  download("distinct", count, 1);
}
