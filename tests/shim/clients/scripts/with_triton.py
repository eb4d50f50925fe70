"""with_triton.py EXTRA: adds and multiplies with Triton, reading EXTRA elements too many."""

import sys

import torch
import triton
import triton.language as tl
from triton.tools.tensor_descriptor import TensorDescriptor


@triton.autotune([triton.Config({"BLOCK": 64}), triton.Config({"BLOCK": 128})], key=["count"])
@triton.jit
def add(x, y, out, count, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + i, tl.load(x + i, i < count) + tl.load(y + i, i < count), i < count)


@triton.jit
def multiply(a, b, c):
    c.store([0, 0], tl.dot(a.load([0, 0]), b.load([0, 0])))


device = triton.runtime.driver.active.get_active_torch_device()
assert triton.runtime.driver.active.utils.get_device_properties(device.index)["warpSize"] == 32
x, out = torch.rand(201, device=device), torch.empty(200, device=device)
count = out.numel() + int(sys.argv[1])
add[lambda meta: (triton.cdiv(count, meta["BLOCK"]),)](x, x[1:], out, count)
torch.testing.assert_close(out, x[:-1] + x[1:])

a, b = torch.randint(-4, 4, (2, 64, 64), device=device).half()
c = torch.empty(64, 64, device=device)
multiply[(1,)](*(TensorDescriptor.from_tensor(each, [64, 64]) for each in (a, b, c)))
torch.testing.assert_close(c, a.float() @ b.float())
print("right")
