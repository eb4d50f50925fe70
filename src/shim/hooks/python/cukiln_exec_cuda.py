"""Keeps the kernels of cuda.core and numba-cuda as PTX with source lines, for the CPU device."""

import functools
import warnings
from typing import Any


def hide_nvjitlink(bindings: Any) -> None:
    """Both packages then link through the driver, and numba-cuda makes no LTO IR."""
    bindings._inspect_function_pointer = lambda name: 0
    warnings.filterwarnings("ignore", r"(?s).*nvJitLink.*driver APIs", RuntimeWarning)


def add_numba_line_info(dispatchers: Any) -> None:
    construct = dispatchers.CUDADispatcher.__init__

    @functools.wraps(construct)
    def with_lines(self: Any, function: Any, targetoptions: Any, *rest: Any, **named: Any) -> None:
        options = {**targetoptions, "lineinfo": not targetoptions.get("debug")}
        construct(self, function, options, *rest, **named)

    dispatchers.CUDADispatcher.__init__ = with_lines
