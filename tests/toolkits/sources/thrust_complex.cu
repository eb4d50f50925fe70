// from: 13.0
#include "put.cuh"
#include <thrust/complex.h>
KERNEL {
  const thrust::complex<double> z(x, n), w = thrust::sqrt(z * z + 2.0) / thrust::exp(z);
  put(out, w.real(), w.imag(), thrust::abs(z), thrust::pow(thrust::complex<float>(x, 1), 2.f).imag());
}
