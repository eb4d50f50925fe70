// wmma for each element type, and arithmetic on narrow floats.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <mma.h>

#include <cstdio>

using namespace nvcuda;

template <class Stored, class Factor, class Sum, int m, int n, int k>
__global__ void multiply() {
  __shared__ __align__(32) Stored a[m * k], b[k * n];
  __shared__ __align__(32) Sum c[m * n];
  for (int i = threadIdx.x; i < m * k; i += 32) a[i] = Stored(float(i % 5));
  for (int i = threadIdx.x; i < k * n; i += 32) b[i] = Stored(float(i % 3));
  __syncwarp();
  wmma::fragment<wmma::matrix_a, m, n, k, Factor, wmma::row_major> left;
  wmma::fragment<wmma::matrix_b, m, n, k, Factor, wmma::col_major> right;
  wmma::fragment<wmma::accumulator, m, n, k, Sum> sum;
  wmma::fill_fragment(sum, Sum(1));
  wmma::load_matrix_sync(left, a, k);
  wmma::load_matrix_sync(right, b, k);
  wmma::mma_sync(sum, left, right, sum);
  for (int i = 0; i < sum.num_elements; ++i) sum.x[i] += sum.x[i];
  wmma::store_matrix_sync(c, sum, n, wmma::mem_row_major);
  __syncwarp();
  double digest = 0;
  for (int i = 0; i < m * n; ++i) digest += float(c[i]) * (i % 7);
  if (threadIdx.x == 0) printf("%d x %d x %d: %.0f\n", m, n, k, digest);
}

__global__ void narrow(float x) {
  __shared__ __half2 total;
  total = __floats2half2_rn(0, 1);
  __syncwarp();
  atomicAdd(&total, __hfma2(__float2half2_rn(x), __floats2half2_rn(2, 4), __float2half2_rn(-1)));
  __syncwarp();
  if (threadIdx.x != 0) return;
  printf("%g %g\n", __low2float(total), __high2float(total));
  printf("%g %g\n", float(hsqrt(__half(x))), float(__hdiv(__nv_bfloat16(x), __nv_bfloat16(7))));
  printf("%g %g\n", float(__nv_fp8_e4m3(x * 1000)), float(__nv_fp8_e5m2(x * 1000)));
  printf("%d %u\n", __dp4a(0x01FF0304, int(x * 4) * 0x01010101, 9), __vsadu4(0x10203040, unsigned(x * 99)));
}

int main() {
  multiply<half, half, float, 16, 16, 16><<<1, 32>>>();
  multiply<half, half, half, 32, 8, 16><<<1, 32>>>();
  multiply<__nv_bfloat16, __nv_bfloat16, float, 8, 32, 16><<<1, 32>>>();
  multiply<float, wmma::precision::tf32, float, 16, 16, 8><<<1, 32>>>();
  multiply<signed char, signed char, int, 16, 16, 16><<<1, 32>>>();
  multiply<double, double, double, 8, 8, 4><<<1, 32>>>();
  narrow<<<1, 32>>>(1.25F);
  printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}
