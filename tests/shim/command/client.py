"""client.py STEP...: a driver API program that needs no compiler, and ignores every error."""

import ctypes
import os
import re
import sys
from collections.abc import Callable
from ctypes import byref, c_size_t, c_void_p
from pathlib import Path

PTX = Path(__file__).with_name("fill.ptx").read_text()
HOPPER_PTX = PTX.replace("sm_80", "sm_90").replace("ret;", "griddepcontrol.wait; ret;")

cuda = ctypes.CDLL("libcuda.so.1")
context, module, kernel, data = c_void_p(), c_void_p(), c_void_p(), c_void_p()
cuda.cuInit(0)
cuda.cuDevicePrimaryCtxRetain(byref(context), 0)
cuda.cuCtxSetCurrent(context)
cuda.cuMemAlloc_v2(byref(data), c_size_t(256))


def launch(offset: int = 0, stride: int = 1, ptx: str = PTX) -> None:
    cuda.cuModuleLoadData(byref(module), ptx.encode())
    cuda.cuModuleGetFunction(byref(kernel), module, b"fill")
    values = data, ctypes.c_int(offset), ctypes.c_int(stride)
    pointers = (c_void_p * 3)(*map(ctypes.addressof, values))
    cuda.cuLaunchKernel(kernel, 1, 1, 1, 64, 1, 1, 0, None, pointers, None)
    cuda.cuCtxSynchronize()


def describe() -> None:
    count, major = ctypes.c_int(), ctypes.c_int()
    cuda.cuDeviceGetCount(byref(count))
    cuda.cuDeviceGetAttribute(byref(major), 75, count.value - 1)
    print(count.value, major.value)


STEPS: dict[str, Callable[[], object]] = {
    "fill": launch,
    "overrun": lambda: launch(offset=1),
    "bare_overrun": lambda: launch(offset=1, ptx=re.sub(r"\.(loc|file) .*", "", PTX)),
    "race": lambda: launch(stride=0),
    "hopper": lambda: launch(ptx=HOPPER_PTX),
    "long_copy": lambda: cuda.cuMemcpyHtoD_v2(data, bytes(260), c_size_t(260)),
    "unsupported": lambda: cuda.cuGraphicsUnregisterResource(None),
    "sync_depth": lambda: print(cuda.cuCtxSetLimit(3, c_size_t(4))),
    "free": lambda: cuda.cuMemFree_v2(data),
    "describe": describe,
    "crash": os.abort,
}
for step in sys.argv[1:]:
    STEPS[step]()
