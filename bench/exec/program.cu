// program COUNT ROUNDS: prints the median seconds of a launch of saxpy and the wait for it.
#include <cstdlib>

#include "../kernels/saxpy.cu"
#include "../measure.hpp"

int main(int, char** words) {
  const int count = std::atoi(words[1]);
  float *x = nullptr, *y = nullptr;
  for (float** buffer : {&x, &y}) {
    cudaMalloc(buffer, count * sizeof(float));
    cudaMemset(*buffer, 0, count * sizeof(float));
  }
  const auto launch = [&] {
    return cukiln::bench::seconds_of([&] {
      saxpy<<<count / 256, 256>>>(2, x, y, count);
      cudaDeviceSynchronize();
    });
  };
  std::printf("%.9f\n", cukiln::bench::medians({launch}, std::atoi(words[2]))[0]);
  return cudaGetLastError();
}
