// Thrust's vectors and algorithms, with a device lambda.
// nvcc: --extended-lambda
#include <thrust/count.h>
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#include <thrust/tabulate.h>

#include "show.cuh"

int main() {
  thrust::device_vector<int> keys(3000);
  thrust::tabulate(keys.begin(), keys.end(), [] __device__(int i) { return i * 7919 % 1009; });
  VALUE(thrust::reduce(keys.begin(), keys.end()));
  thrust::sort(keys.begin(), keys.end());
  const thrust::host_vector<int> sorted = keys;
  print("sorted", &sorted[1500], 8);
  keys[0] = 1008;
  VALUE(thrust::count(keys.begin(), keys.end(), 1008));
  try {
    keys.reserve(size_t{1} << 45);
  } catch (const std::bad_alloc&) {
    puts("bad_alloc");
  }
}
