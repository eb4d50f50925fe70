// from: 12.4
// flags: -std=c++20
#include "put.cuh"
#include <complex>
KERNEL {
  const std::complex<double> z(x, n), w(2, x);
  put(out, w.real(), w.imag(), std::conj(z).imag(), std::real(z), sizeof z);
}
