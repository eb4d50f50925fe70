// from: 12.4
#include "put.cuh"
#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdlib>
#include <limits>
using namespace std;
KERNEL {
  put(out, sqrt(float(x)), pow(x, 2), fabs(-x), abs(-n), abs(-x), floor(x), exp(n), min(n, 3));
  put(out, max(x, 2.0), numeric_limits<short>::max(), bool(isnan(x)), fmod(x, 1.0), log(2.f));
}
