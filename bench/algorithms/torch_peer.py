"""Triton's and PyTorch's side of bench_algorithms.

A request is a line `CALLS WORK NAME=VALUE...`, where WORK is a key of PREPARERS and the rest are
its arguments. The answer is a line with the seconds that one call takes, or with an error.
"""

import functools
import itertools
import os
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass

import torch
import triton
import triton.language as tl
from torch import Tensor
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.attention.flex_attention import create_block_mask, flex_attention

TYPES = {"f32": torch.float32, "f16": torch.float16, "bf16": torch.bfloat16}
BACK_ENDS = {"cuDNN": SDPBackend.CUDNN_ATTENTION, "flash": SDPBackend.FLASH_ATTENTION}
BLOCK = 1024


@dataclass
class Work:
    call: Callable[[], object]
    # If set, the GPU waits until all calls are queued, so that Python's own time is not counted.
    hides_host: bool = False


def random(*shape: int, element: str = "bf16", amplitude: float = 1) -> Tensor:
    return torch.empty(shape, dtype=TYPES[element], device="cuda").uniform_(-amplitude, amplitude)


def saxpy(a: float, x: tl.tensor, y: tl.tensor, n: int, block: tl.constexpr) -> None:
    i = tl.program_id(0) * block + tl.arange(0, block)
    within = i < n
    tl.store(y + i, a * tl.load(x + i, within) + tl.load(y + i, within), within)


SAXPY = triton.jit(saxpy)


def prepare_saxpy(size: int, offset: int) -> Work:
    x, y = (random(offset + size, element="f32")[offset:] for _ in range(2))
    launch = SAXPY[(triton.cdiv(size, BLOCK),)]
    return Work(lambda: launch(0.5, x, y, size, BLOCK))


def prepare_row_wise(function: str, element: str, rows: int, columns: int) -> Work:
    x = random(rows, columns, element=element)
    weight, bias = random(columns, element=element), random(columns, element=element)
    calls: dict[str, Callable[[], object]] = {
        "softmax": lambda: torch.softmax(x, -1),
        "layer_norm": lambda: functional.layer_norm(x, (columns,), weight, bias),
        "rms_norm": lambda: functional.rms_norm(x, (columns,), weight, 1e-5),
    }
    return Work(calls[function])


def prepare_random(distribution: str, size: int) -> Work:
    x = random(size, element="f32")
    return Work(x.normal_ if distribution == "normal" else x.uniform_)


def gelu_layer(x: Tensor, weight: Tensor, bias: Tensor, residual: Tensor) -> Tensor:
    return functional.gelu(functional.linear(x, weight, bias), approximate="tanh") + residual


def relu_layer(x: Tensor, weight: Tensor, bias: Tensor, residual: Tensor) -> Tensor:
    return functional.relu(functional.linear(x, weight, bias)) + residual


def prepare_fused(m: int, n: int, k: int, amplitude: float, is_compiled: int, is_relu: int) -> Work:
    operands = random(m, k), random(n, k, amplitude=amplitude), random(n), random(m, n)
    layer = relu_layer if is_relu else gelu_layer
    function = torch.compile(layer, dynamic=False, fullgraph=True) if is_compiled else layer
    return Work(lambda: function(*operands), hides_host=True)


def flex(length: int, window: int, soft_cap: int) -> Callable[..., Tensor]:
    """Causal attention over a window, with capped scores."""
    reciprocal = 1 / soft_cap

    def capped(score: Tensor, batch: Tensor, head: Tensor, query: Tensor, key: Tensor) -> Tensor:
        return soft_cap * torch.tanh(score * reciprocal)

    def is_seen(batch: Tensor, head: Tensor, query: Tensor, key: Tensor) -> Tensor:
        return (query >= key) & (query - key < window)

    mask = create_block_mask(is_seen, None, None, length, length, device="cuda")
    compiled = torch.compile(flex_attention, dynamic=False)
    return functools.partial(compiled, score_mod=capped, block_mask=mask)


def dot_product(back_end: str, causal: bool) -> Callable[..., Tensor]:
    def attend(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
        with sdpa_kernel(BACK_ENDS[back_end]):
            return functional.scaled_dot_product_attention(
                q, k, v, is_causal=causal, enable_gqa=q.size(1) != k.size(1)
            )

    return attend


def prepare_attention(
    back_end: str,
    batch: int,
    heads: int,
    key_heads: int,
    queries: int,
    keys: int,
    head_size: int,
    causal: int,
    window: int,
    soft_cap: int,
    amplitude: float,
    sets: int,
) -> Work:
    q = random(batch, heads, queries, head_size, amplitude=amplitude)
    shape = batch, key_heads, keys, head_size
    caches = itertools.cycle([(random(*shape), random(*shape)) for _ in range(sets)])
    if back_end == "FlexAttention":
        attend = flex(keys, window, soft_cap)
    else:
        attend = dot_product(back_end, bool(causal))
    return Work(lambda: attend(q, *next(caches)), hides_host=True)


PREPARERS: dict[str, Callable[..., Work]] = {
    "saxpy": prepare_saxpy,
    "row_wise": prepare_row_wise,
    "random": prepare_random,
    "fused": prepare_fused,
    "attention": prepare_attention,
}


def value_of(text: str) -> int | float | str:
    if text.isdigit():
        return int(text)
    return float(text) if text[0].isdigit() else text


@functools.lru_cache(maxsize=2)  # A row has up to two peers, which take turns.
def prepare(request: str) -> Work:
    name, *settings = request.split()
    pairs = (setting.split("=") for setting in settings)
    return PREPARERS[name](**{key: value_of(text) for key, text in pairs})


def seconds_for(work: Work, calls: int) -> float:
    start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    if work.hides_host:
        torch.cuda._sleep(400_000 * (calls + 1))  # In cycles: about 0.2 ms for each call.
    work.call()
    start.record()
    for _ in range(calls):
        work.call()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end)) / 1e3 / calls


def answer(line: str) -> str:
    try:
        calls, request = line.split(maxsplit=1)
        return str(seconds_for(prepare(request), int(calls)))
    except Exception as error:
        traceback.print_exc(limit=-2)
        return " ".join(f"torch_peer.py: {type(error).__name__}: {error}".split())[:400]
    finally:
        # After a fault this raises and ends the process, and the next request starts another.
        torch.cuda.synchronize()


def main() -> None:
    # What libraries print goes to standard error, apart from the answers.
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    for line in sys.stdin:
        print(answer(line), file=answers, flush=True)


if __name__ == "__main__":
    main()
