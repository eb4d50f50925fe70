"""with_bindings.py EXTRA: doubles a buffer through cuda.bindings, with EXTRA threads too many."""

import sys

import numpy as np
from cuda.bindings import driver, nvrtc

SOURCE = b"""extern "C" __global__ void twice(float* x) {
  x[threadIdx.x] *= 2;
}"""


def checked(result):
    status, *values = result
    if status != 0:
        raise RuntimeError(status)
    return values[0] if values else None


program = checked(nvrtc.nvrtcCreateProgram(SOURCE, b"twice.cu", 0, [], []))
checked(nvrtc.nvrtcCompileProgram(program, 0, []))
ptx = b" " * checked(nvrtc.nvrtcGetPTXSize(program))
checked(nvrtc.nvrtcGetPTX(program, ptx))

checked(driver.cuInit(0))
checked(driver.cuCtxSetCurrent(checked(driver.cuDevicePrimaryCtxRetain(0))))
kernel = checked(driver.cuModuleGetFunction(checked(driver.cuModuleLoadData(ptx)), b"twice"))
x = np.arange(100, dtype=np.float32)
buffer = checked(driver.cuMemAlloc(x.nbytes))
checked(driver.cuMemcpyHtoD(buffer, x, x.nbytes))
threads = x.size + int(sys.argv[1])
checked(driver.cuLaunchKernel(kernel, 1, 1, 1, threads, 1, 1, 0, 0, ((buffer,), (None,)), 0))
checked(driver.cuMemcpyDtoH(x, buffer, x.nbytes))
np.testing.assert_array_equal(x, 2 * np.arange(100))
print("right")
