"""Writes Triton's PTX for some programs (see programs/program.cuh) into the current folder."""

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


@triton.jit
def tile(rows: tl.constexpr, columns: tl.constexpr):
    return tl.arange(0, rows)[:, None] * columns + tl.arange(0, columns)[None, :]


@triton.jit
def softmax_roughly(source, out):
    at = tl.program_id(0) * 1024 + tile(2, 512)
    is_inside = at % 512 < 500
    x = tl.where(is_inside, tl.load(source + at, mask=is_inside) / 2.0**29, -float("inf"))
    powers = tl.exp(x - tl.max(x, 1)[:, None])
    shares = powers / tl.sum(powers, 1)[:, None]
    tl.store(out + at, shares.to(tl.int32, bitcast=True), mask=is_inside)


@triton.jit
def product(source, out):
    # Small whole numbers, so that the sums are exact. The loop is pipelined with cp.async.
    sums = tl.zeros((32, 32), tl.float32)
    for step in range(tl.program_id(0) + 1):
        a = (tl.load(source + step * 1024 + tile(32, 32)) >> 28).to(tl.float16)
        b = (tl.load(source + (3 - step) * 1024 + tile(32, 32)) >> 29).to(tl.float16)
        sums = tl.dot(a, tl.trans(b), sums)
    tl.store(out + tl.program_id(0) * 1024 + tile(32, 32), sums.to(tl.int32))


@triton.jit
def sort_and_scan(source, out):
    at = tl.program_id(0) * 1024 + tl.arange(0, 128)
    x = tl.load(source + at)
    tl.store(out + at, tl.cumsum(tl.sort(x), 0))
    tl.atomic_add(out + 512 + (x & 15), tl.randint(7, at).to(tl.int32))


for kernel in softmax_roughly, product, sort_and_scan:
    aligned = {(place,): [["tt.divisibility", 16]] for place in (0, 1)}
    source = ASTSource(kernel, {"source": "*i32", "out": "*i32"}, attrs=aligned)
    compiled = triton.compile(source, target=GPUTarget("cuda", 89, 32), options={"num_warps": 4})
    assert compiled.metadata.shared <= 32768
    with open(f"triton_{kernel.__name__}.ptx", "w") as file:
        file.write(compiled.asm["ptx"])
