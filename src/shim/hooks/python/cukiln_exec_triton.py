"""Triton's NVIDIA backend, changed to load PTX and to take tensors in the host's memory."""

from __future__ import annotations

import ctypes
import functools
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from types import SimpleNamespace
from typing import Any

from triton.backends import Backend, backends
from triton.backends.nvidia.compiler import CUDABackend
from triton.backends.nvidia.driver import CudaDriver, CudaLauncher, CudaUtils

# CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR and _MINOR.
CAPABILITY_ATTRIBUTES = (75, 76)

libcuda = functools.cache(lambda: ctypes.CDLL("libcuda.so.1"))


def call(function: str, *arguments: Any) -> None:
    if status := getattr(libcuda(), function)(*arguments):
        name = ctypes.c_char_p()
        libcuda().cuGetErrorName(status, ctypes.byref(name))
        raise RuntimeError(f"{function} failed with {(name.value or b'?').decode()}")


def result_of(function: str, *arguments: Any, kind: Any = ctypes.c_int) -> Any:
    result = kind()
    call(function, ctypes.byref(result), *arguments)
    return result.value


def host_ranges(arguments: Iterable[Any]) -> Iterator[tuple[int, int]]:
    """The storage of each CPU tensor, also in a tuple, a descriptor or a reinterpretation."""
    for argument in arguments:
        if isinstance(argument, tuple):
            yield from host_ranges(argument)
        elif hasattr(argument, "untyped_storage"):
            storage = argument.untyped_storage()
            if argument.device.type == "cpu" and storage.nbytes() > 0:
                yield storage.data_ptr(), storage.data_ptr() + storage.nbytes()
        elif hasattr(argument, "base"):
            yield from host_ranges([argument.base])


def merged(ranges: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    result: list[tuple[int, int]] = []
    for begin, end in sorted(ranges):
        if result and begin < result[-1][1]:
            result[-1] = result[-1][0], max(end, result[-1][1])
        else:
            result.append((begin, end))
    return result


def launch_and_wait(launch: Callable[..., None], *arguments: Any) -> None:
    """PyTorch's CPU operators know no streams, so each launch is over when it returns."""
    with ExitStack() as registrations:
        for begin, end in merged(host_ranges(arguments)):
            address = ctypes.c_void_p(begin)
            call("cuMemHostRegister_v2", address, ctypes.c_size_t(end - begin), 0)
            registrations.callback(libcuda().cuMemHostUnregister, address)
        launch(*arguments)
        call("cuCtxSynchronize")


class Event:
    """As `torch.cuda.Event`, for `triton.testing.do_bench`."""

    def __init__(self, enable_timing: bool = True) -> None:
        self.seconds = 0.0

    def record(self) -> None:
        self.seconds = time.perf_counter()

    def elapsed_time(self, end: Event) -> float:
        return (end.seconds - self.seconds) * 1000


def time_once(run: Callable[[], None], quantiles: list[float], **_: Any) -> list[float]:
    """The autotuner thus runs, and checks, each configuration, without spending long on any."""
    start = time.perf_counter()
    run()
    return [(time.perf_counter() - start) * 1000] * len(quantiles)


class PtxBackend(CUDABackend):  # type: ignore[misc]
    def make_cubin(self, ptx: str, *_: Any) -> bytes:
        return ptx.encode()

    def hash(self) -> str:
        """Triton's cache must not give this PTX to a GPU, nor a GPU's cubin to us."""
        return f"{super().hash()}-cukiln"


class Launcher(CudaLauncher):  # type: ignore[misc]
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.launch: Callable[..., None] = functools.partial(launch_and_wait, self.launch)


class Driver(CudaDriver):  # type: ignore[misc]
    """Asks libcuda what `CudaDriver` asks PyTorch's CUDA build."""

    def __init__(self) -> None:
        call("cuInit", 0)
        self.utils = CudaUtils()
        # Scripts pass the index of the active PyTorch device, which for the CPU is None.
        properties = self.utils.get_device_properties
        self.utils.get_device_properties = lambda device: properties(device or 0)
        self.launcher_cls = Launcher

    @staticmethod
    def is_active() -> bool:
        return True

    def set_current_device(self, device: int) -> None:
        context = result_of("cuDevicePrimaryCtxRetain", device, kind=ctypes.c_void_p)
        call("cuCtxSetCurrent", ctypes.c_void_p(context))

    def get_current_device(self) -> int:
        if result_of("cuCtxGetCurrent", kind=ctypes.c_void_p) is None:
            self.set_current_device(0)
        return int(result_of("cuCtxGetDevice"))

    def get_current_stream(self, device: int | None = None) -> int:
        return 0

    def get_device_capability(self, device: int) -> tuple[int, ...]:
        return tuple(
            result_of("cuDeviceGetAttribute", each, device) for each in CAPABILITY_ATTRIBUTES
        )

    def get_active_torch_device(self) -> Any:
        import torch

        return torch.device("cpu")

    def get_device_interface(self) -> Any:
        return SimpleNamespace(Event=Event, synchronize=lambda: None)

    def get_benchmarker(self) -> Callable[..., list[float]]:
        return time_once

    def get_empty_cache_for_benchmark(self) -> None:
        """The CPU device has no cache to clear."""

    def clear_cache(self, cache: None) -> None:
        pass


def replace_backend(_triton: Any) -> None:
    backends["nvidia"] = Backend(PtxBackend, Driver)
