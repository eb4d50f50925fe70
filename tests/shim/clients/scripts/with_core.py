"""with_core.py EXTRA: scales a buffer through cuda.core, with EXTRA threads too many."""

import sys

import numpy as np
from cuda.core import (
    Device,
    LaunchConfig,
    LegacyPinnedMemoryResource,
    Linker,
    LinkerOptions,
    Program,
    ProgramOptions,
    launch,
)

SOURCE = """template <class T> __global__ void scale(T* x, T factor) {
  x[threadIdx.x] *= factor;
}"""

device = Device()
device.set_current()
stream = device.create_stream()
architecture = f"sm_{device.arch}"


def compiled(kind):
    program = Program(SOURCE, "c++", ProgramOptions(arch=architecture, name="scale.cu"))
    return program.compile(kind, name_expressions=["scale<float>"])


ptx = compiled("ptx")
linked = Linker(ptx, options=LinkerOptions(arch=architecture)).link("cubin")
kernels = [
    ptx.get_kernel("scale<float>"),
    compiled("cubin").get_kernel("scale<float>"),
    linked.get_kernel(ptx.symbol_mapping["scale<float>"].decode()),
]

pinned = LegacyPinnedMemoryResource().allocate(400)
x = np.from_dlpack(pinned).view(np.float32)
x[:] = np.arange(100)
buffer = device.allocate(400, stream=stream)
buffer.copy_from(pinned, stream=stream)
for kernel in kernels:
    config = LaunchConfig(grid=1, block=x.size + int(sys.argv[1]))
    launch(stream, config, kernel, buffer, np.float32(2))
buffer.copy_to(pinned, stream=stream)
stream.sync()
np.testing.assert_array_equal(x, 8 * np.arange(100))
print("right")
