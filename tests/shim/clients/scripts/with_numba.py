"""with_numba.py EXTRA: sums squares with numba-cuda, reading EXTRA elements too many."""

import math
import sys

import numpy as np
from numba import cuda, float64


@cuda.jit(device=True)
def square(value):
    return math.pow(value, 2.0)


@cuda.jit
def sum_of_squares(x, count, total):
    partial = cuda.shared.array(64, float64)
    i = cuda.grid(1)
    partial[cuda.threadIdx.x] = square(x[i]) if i < count else 0
    cuda.syncthreads()
    if cuda.threadIdx.x == 0:
        for value in partial:
            cuda.atomic.add(total, 0, value)
    cuda.cg.this_grid().sync()
    if i == 0:
        total[1] = total[0] / count


x = np.arange(100.0)
stream = cuda.stream()
total = cuda.to_device(np.zeros(2), stream)
sum_of_squares[2, 64, stream](cuda.to_device(x, stream), x.size + int(sys.argv[1]), total)
stream.synchronize()
np.testing.assert_allclose(total.copy_to_host(), [99 * 100 * 199 / 6, 99 * 199 / 6])
print("right")
