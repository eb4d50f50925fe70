// Unoptimised code for nvcc's default target: real calls, stack frames and generic addresses.
// nvcc: -G -arch=sm_75
#include <cooperative_groups.h>
#include <cuda_fp16.h>

#include <cassert>
#include <cstdio>

struct Shape {
  __device__ virtual ~Shape() {}
  __device__ virtual double area() const = 0;
};

struct Circle : Shape {
  double radius;
  __device__ explicit Circle(double r) : radius(r) {}
  __device__ double area() const override { return acos(-1.0) * pow(radius, 2.0); }
};

__constant__ float weights[4] = {1, 2, 3, 4};

__device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__device__ float3 scaled(float3 v, const float& by) { return {v.x * by, v.y * by, v.z * by}; }

__global__ void work(float3 v) {
  __shared__ float staged[32];
  __shared__ int total;
  const auto block = cooperative_groups::this_thread_block();
  const int t = block.thread_rank();
  if (t == 0) total = 0;
  staged[t] = scaled(v, weights[t % 4]).y;
  block.sync();
  assert(staged[31 - t] > 0);
  atomicAdd(&total, __popc(__ballot_sync(~0U, t % 3 == 0)) + __shfl_xor_sync(~0U, t, 1));
  if (__syncthreads_count(t < 5) != 5 || t != 0) return;
  char name[8];
  memcpy(name, "circle", 7);
  Shape* shape = new Circle(staged[1]);
  printf("%s %.4f\n", name, shape->area());
  delete shape;
  printf("%d %d %.2f\n", total, fibonacci(6), __half2float(__hmul(__float2half(1.5F), __int2half_rn(3))));
  printf("%.4f %.4f %lld\n", sinf(1e6F * v.x), erf(0.5 * v.x), llrint(2.5 * v.z));
}

int main() {
  cudaDeviceSetLimit(cudaLimitStackSize, 4096);
  work<<<1, 32>>>({1, 2, 3});
  printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}
