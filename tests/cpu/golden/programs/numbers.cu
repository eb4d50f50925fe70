// The toolkit's headers for short floats, matrices and packed integers.

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <mma.h>

#include "program.cuh"

namespace wmma = nvcuda::wmma;

template <class T>
__device__ unsigned bits(T value) {
  unsigned word = 0;
  memcpy(&word, &value, sizeof value);
  return word;
}

template <class Pair>
__device__ void calculate(Pair a, Pair b, unsigned* out) {
  out[0] = bits(__hadd2_rn(a, b));
  out[1] = bits(__hfma2_relu(a, b, a));
  out[2] = bits(__hmax2(__habs2(a), __hneg2(b)));
  out[3] = bits(__hlt2(a, b));
  out[4] = bits(h2floor(__hmul2_rn(a, b)));
  out[5] = bits(__shfl_xor_sync(~0U, a, 3));
  out[6] = bits(__nv_fp8x2_e4m3(a));
  out[7] = bits(float(__nv_fp8_e5m2(b.x)));
}

__device__ float2 reals(const unsigned* in) { return {real(in[0]), real(in[1])}; }

PROGRAM(halves) {
  calculate(__float22half2_rn(reals(mine(in))), __float22half2_rn(reals(mine(in) + 2)), mine(out));
}

PROGRAM(brain_floats) {
  calculate(__float22bfloat162_rn(reals(mine(in))), __float22bfloat162_rn(reals(mine(in) + 2)),
            mine(out));
}

PROGRAM(packed_integers) {
  const unsigned a = mine(in)[0], b = mine(in)[1];
  mine(out)[0] = __vaddss4(a, b) ^ __vsubus2(a, b);
  mine(out)[1] = __vavgs4(a, b) ^ __vhaddu2(a, b);
  mine(out)[2] = __vcmpgts4(a, b) ^ __vsetleu2(a, b);
  mine(out)[3] = __vsads4(a, b) + __vabsdiffu2(a, b) + __vabsss4(a);
  mine(out)[4] = __viaddmax_s16x2_relu(a, b, a >> 3);
  mine(out)[5] = __dp4a(int(a), int(b), 5) + __byte_perm(a, b, a >> 7);
  mine(out)[6] = __funnelshift_lc(a, b, b % 40) + __fns(a, b % 32, 3);
  mine(out)[7] = __mul64hi((long long)a << 32 | b, -77777777777LL * b);
}

// Each warp multiplies its own matrices of small whole numbers, so the sums are exact.
template <class Input, class Sum>
__device__ void multiply(const unsigned* in, unsigned* out) {
  __shared__ alignas(32) Input inputs[threads * items];
  for (int i = 0; i < items; ++i) inputs[threadIdx.x * items + i] = Input(int(mine(in)[i] % 9) - 4);
  __syncthreads();
  const int warp = threadIdx.x / 32;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, Input, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, Input, wmma::col_major> b;
  wmma::fragment<wmma::accumulator, 16, 16, 16, Sum> sum;
  wmma::fill_fragment(sum, 1);
  for (int step = 0; step < 4; ++step) {
    wmma::load_matrix_sync(a, inputs + 256 * warp, 16);
    wmma::load_matrix_sync(b, inputs + 256 * step, 16);
    wmma::mma_sync(sum, a, b, sum);
  }
  for (Sum& element : sum.x) element *= 3;
  wmma::store_matrix_sync(reinterpret_cast<Sum*>(ours(out)) + 256 * warp, sum, 16,
                          wmma::mem_col_major);
}

PROGRAM(product_of_halves) { multiply<__half, float>(in, out); }
PROGRAM(product_of_brain_floats) { multiply<__nv_bfloat16, float>(in, out); }
PROGRAM(product_of_bytes) { multiply<signed char, int>(in, out); }
