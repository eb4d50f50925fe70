import operator

import numpy as np
import pytest
import torch

import cukiln as ck

NUMBERS = "int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64".split()
OPERATIONS = {"plus": np.add, "minimum": np.minimum, "maximum": np.maximum}


def numbers(shape, dtype, low=0, high=100):
    return np.random.default_rng(1).integers(low, high, shape).astype(dtype)


def assert_holds(buffer, expected):
    np.testing.assert_array_equal(buffer.download(), expected)


@pytest.mark.parametrize("dtype", NUMBERS)
def test_reduce_starts_from_each_operations_identity(device, dtype):
    values, out = numbers(20, dtype, 1, 6), device.allocate(1, dtype)
    for name, function in OPERATIONS.items():
        if name == "maximum" and dtype[0] != "u":
            values = -values
        ck.reduce(device, device.upload(values), out, operation=name)
        assert_holds(out, [function.reduce(values)])


@pytest.mark.parametrize("source, result", [("int8", "int64"), ("bool", "int32"), ("f2", "f8")])
def test_reduce_computes_in_the_outputs_type(device, source, result):
    values, out = numbers(5000, source, -100), device.allocate(1, np.dtype(result))
    for initial in 7, 8:
        ck.reduce(device, device.upload(values), out, initial)
        assert_holds(out, [values.astype(result).sum() + initial])


def test_scans(device):
    values, out = numbers(5000, "int32", -100), device.allocate(5000, "int64")
    for name, function in OPERATIONS.items():
        ck.inclusive_scan(device, device.upload(values), out, name)
        assert_holds(out, function.accumulate(values))
    ck.exclusive_scan(device, device.upload(values), out, 5)
    assert_holds(out, 5 + values.cumsum() - values)


def test_segments_and_runs(device):
    values, out = device.upload(np.float32([1, 2, 3, 4, 5])), device.zeros(5, "float64")
    ck.segmented_reduce(device, values, device.upload(np.int32([0, 2, 2, 5])), out[:3])
    assert_holds(out[:3], [3, 0, 12])
    keys, count = device.zeros(5, "int16"), device.allocate(1, "int64")
    ck.reduce_by_key(device, device.upload(np.int16([7, 7, 7, 2, 7])), values, keys, out, count)
    assert_holds(count, [3])
    assert_holds(keys[:3], [7, 2, 7])
    assert_holds(out[:3], [6, 4, 5])


@pytest.mark.parametrize(
    "comparison, name",
    list(zip("< <= > >= == !=".split(), "lt le gt ge eq ne".split(), strict=True)),
)
def test_copy_if(device, comparison, name):
    values, count = numbers(500, "int32", -5, 5), device.allocate(1, "int64")
    out, expected = device.allocate(500, "int32"), values[getattr(operator, name)(values, 2)]
    ck.copy_if(device, device.upload(values), out, count, comparison, 2)
    assert_holds(out[: count.download()[0]], expected)


def test_partition_and_unique(device):
    values = device.upload(np.float32([3, 3, -1, 4, -1, -1]))
    out, count = device.allocate(6, "float32"), device.allocate(1, "int64")
    ck.partition(device, values, out, count, "<", 0)
    assert_holds(out, [-1, -1, -1, 3, 3, 4])
    ck.unique(device, values, out, count)
    assert_holds(out[: count.download()[0]], [3, -1, 4, -1])


@pytest.mark.parametrize("dtype", ["bool", "int8", "float32", "int64"])
def test_sorts_and_searches(device, dtype):
    values = numbers(300, dtype, -50, 50)
    keys, order = device.upload(values), device.upload(np.arange(300))
    ck.sort_by_key(device, keys, order)
    assert_holds(order, values.argsort(kind="stable"))
    for search, side in (ck.lower_bound, "left"), (ck.upper_bound, "right"):
        search(device, keys, device.upload(values), order)
        assert_holds(order, np.sort(values).searchsorted(values, side))
    ck.sort(device, keys, descending=True)
    assert_holds(keys, np.sort(values)[::-1])


def test_histograms(device):
    counts = device.allocate(10, "int32")
    for dtype in "uint8", "int64", "float32":
        values = numbers(1000, dtype, 0, 12)
        ck.histogram(device, device.upload(values), counts)
        assert_holds(counts, np.bincount(values.astype(int))[:10])
    values = np.float32([-1.5, -1, -0.75, 0, 3.99, 4, np.nan, np.inf])
    ck.histogram(device, device.upload(values), counts, range=(-1, 4))
    assert_holds(counts, [2, 0, 1, 0, 0, 0, 0, 0, 0, 1])


@pytest.fixture
def randn(device):
    """Makes tensors that the device uses in place. Reading one on a GPU needs no wait."""
    torch.manual_seed(1)
    if not device.info.is_cpu and not torch.cuda.is_available():
        pytest.skip("needs a PyTorch with CUDA")
    place = "cpu" if device.info.is_cpu else "cuda"
    return lambda *shape, dtype=torch.float32: torch.randn(shape, device=place).to(dtype)


def assert_close(device, result, expected, tolerance=1e-4):
    if device.info.is_cpu:
        device.wait()
    torch.testing.assert_close(result.double(), expected.double(), atol=tolerance, rtol=tolerance)


@pytest.mark.parametrize(
    "dtype, result",
    [
        (torch.float32, torch.float32),
        (torch.float64, torch.float64),
        (torch.bfloat16, torch.float32),
        (torch.float8_e4m3fn, torch.float32),
    ],
)
def test_gemm_takes_batches_and_strides(device, randn, dtype, result):
    a, b = randn(2, 20, 48, dtype=dtype)[..., :32], randn(24, 32, dtype=dtype).T
    c = randn(2, 20, 24, dtype=result)
    expected = 2 * a.double() @ b.double() + 0.5 * c
    ck.gemm(device, a, b, c, alpha=2, beta=0.5)
    assert_close(device, c, expected, 1e-2)


def test_gemm_scales_rows_and_columns(device, randn):
    a, b, c, rows, columns = randn(1, 7), randn(7, 3), randn(1, 3), randn(1), randn(3)
    ck.gemm(device, a, b, c, a_scale=rows, b_scale=columns)
    assert_close(device, c, a @ b * rows * columns)


def test_attention_with_grouped_heads_and_pages(device, randn):
    q = randn(1, 32, 2, 32, dtype=torch.half).transpose(1, 2)
    k, v, out = (randn(1, heads, 32, 32, dtype=torch.half) for heads in (1, 1, 2))
    attend = torch.nn.functional.scaled_dot_product_attention
    ck.attention(device, q, k, v, out, causal=True)
    assert_close(device, out, attend(q.float(), k.float(), v.float(), is_causal=True), 5e-3)

    table, lengths = (torch.tensor(each).int().to(q.device) for each in ([[1, 0]], [20]))
    pages = [each.reshape(2, 1, 16, 32).flip(0) for each in (k, v)]
    ck.attention(device, q, *pages, out, scale=0.1, key_lengths=lengths, page_table=table)
    expected = attend(q.float(), k[:, :, :20].float(), v[:, :, :20].float(), scale=0.1)
    assert_close(device, out, expected, 5e-3)


def test_row_functions(device, randn):
    x, weight, bias, out = randn(6, 50)[:, :40], randn(40), randn(40), randn(2, 3, 40)
    ck.layer_norm(device, x, weight, bias, out)
    assert_close(device, out.view(6, 40), torch.layer_norm(x, [40], weight, bias))
    ck.rms_norm(device, x, None, out, epsilon=0.5)
    assert_close(device, out.view(6, 40), torch.rms_norm(x, [40], None, 0.5))
    expected = x.softmax(-1)
    ck.softmax(device, x, x)
    assert_close(device, x, expected)


def test_row_reductions(device, randn):
    x, top = randn(6, 40), randn(6, 3)
    sums, places = randn(40), top.long()
    ck.reduce_rows(device, x.T, sums)
    assert_close(device, sums, x.sum(0))
    ck.top_k_rows(device, x, top, places, smallest=True)
    assert_close(device, places, x.topk(3, largest=False).indices)
    assert_close(device, top, x.topk(3, largest=False).values)
    ck.argmax_rows(device, x, places.view(-1)[:6])
    assert_close(device, places.view(-1)[:6], x.argmax(1))


def test_quantized_gemv(device):
    blocks = np.zeros((4, 2), [("scale", "f2"), ("codes", "i1", 32)])
    blocks["scale"], blocks["codes"] = 0.5, numbers((4, 2, 32), "i1", -100)
    x, out = numbers((3, 64), "f4"), device.allocate((3, 4), "float32")
    ck.quantized_gemv(device, device.upload(blocks.view("u1")), "q8_0", device.upload(x), out)
    assert_holds(out, x @ (0.5 * blocks["codes"].reshape(4, 64)).T)


def f4(*shape):
    return np.zeros(shape, "f4")


SHARED = f4(9)


@pytest.mark.parametrize(
    "function, arguments, message",
    [
        (ck.reduce, [f4(4), f4(2)], "output"),
        (ck.reduce, [f4(4), f4(1), 0, "times"], "operation is 'times', but must be one of"),
        (ck.reduce, [f4(4), np.zeros(1, "u1"), -1], "initial is -1, which does not fit uint8"),
        (ck.reduce, [np.zeros(4, "c8"), f4(1)], "input has elements of complex64"),
        (ck.reduce, [f4(4), np.zeros(1, "?")], "output has elements of bool"),
        (ck.reduce, [[1.0], f4(1)], "input is a list, not a Buffer or an array"),
        (ck.reduce, [ck.Device.cpu().zeros(4, "float32"), f4(1)], "input belongs to another"),
        (ck.inclusive_scan, [SHARED[1:], SHARED[:-1]], "overlap"),
        (ck.sort, [np.frombuffer(bytes(8))], "keys is read-only"),
        (ck.sort, [f4(2, 2)], "keys has 2 axes"),
        (ck.sort, [f4(4)[::2]], "keys is not contiguous"),
        (ck.sort, [np.zeros(4, "c8")], "no order"),
        (ck.unique, [f4(4), f4(4), np.zeros(1, "i4")], "count has elements of int32"),
        (ck.copy_if, [f4(4), np.zeros(4), np.zeros(1, "i8"), ">", 0], "but input has float32"),
        (ck.histogram, [f4(4), f4(4)], "must have int32, int64, uint32 or uint64"),
        (ck.gemm, [f4(2, 3), f4(4, 2), f4(2, 2)], "3"),
        (ck.gemm, [f4(2, 2), np.zeros((2, 2)), f4(2, 2)], "b has elements of float64, but a"),
        (ck.gemm, [f4(2), f4(2, 2), f4(2, 2)], "a has 1 axis, but must have 2 to 4"),
        (ck.gemm, [f4(2, 2)[::-1], f4(2, 2), f4(2, 2)], "a runs backwards"),
        (ck.attention, [f4(1, 1, 1, 8) for _ in range(4)], "must have float16 or bfloat16"),
        (ck.softmax, [f4(4, 4)[::2, ::2], f4(2, 2)], "input has strides 8 and 2"),
        (ck.softmax, [f4(2, 3), f4(3, 2)], "output"),
        (ck.rms_norm, [f4(2, 2), np.zeros(1), f4(2, 2)], "weight has elements of float64"),
        (ck.quantized_gemv, [np.zeros(3, "u1"), "q8_0", f4(1, 32), f4(1, 1)], "34"),
    ],
)
def test_mistakes_are_named(cpu, function, arguments, message):
    with pytest.raises(ck.ArgumentError, match=f"{function.__name__}.*{message}"):
        function(cpu, *arguments)
