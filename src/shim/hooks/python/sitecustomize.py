"""Every Python under `cukiln exec` runs this as it starts, so it imports next to nothing.

It adapts the packages that would compile to machine code, when and if they are imported.
"""

from __future__ import annotations

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import ModuleType
    from typing import Any

# A module's name, and our module and function that adapt it.
ADAPTERS = {
    "cuda.bindings._internal.nvjitlink": ("cukiln_exec_cuda", "hide_nvjitlink"),
    "numba.cuda.dispatcher": ("cukiln_exec_cuda", "add_numba_line_info"),
    "triton": ("cukiln_exec_triton", "replace_backend"),
}


class AdaptingLoader:
    """Stands in for a module's loader until the module runs."""

    def __init__(self, spec: ModuleSpec) -> None:
        self.spec = spec
        self.loader: Any = spec.loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self.loader, name)

    def exec_module(self, module: ModuleType) -> None:
        module.__loader__ = self.spec.loader = self.loader
        self.loader.exec_module(module)
        adapter, function = ADAPTERS[self.spec.name]
        try:
            getattr(import_module(adapter), function)(module)
        except (AttributeError, ImportError) as error:
            print(
                f"cukiln: cannot adapt this version of {self.spec.name}: {error}", file=sys.stderr
            )


class AdaptingFinder:
    def __init__(self) -> None:
        # Other finders, such as numba-cuda's, ask all finders in their turn.
        self.searching: set[str] = set()

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in ADAPTERS or name in self.searching:
            return None
        self.searching.add(name)
        try:
            specs = (finder.find_spec(name, path, target) for finder in sys.meta_path)
            spec: Any = next(filter(None, specs), None)
        finally:
            self.searching.remove(name)
        if spec is not None and spec.loader is not None:
            spec.loader = AdaptingLoader(spec)
        return spec  # type: ignore[no-any-return]


def run_hidden_namesake() -> None:
    """Runs the user's or the system's sitecustomize, which this file hides."""
    folder = __file__.rpartition("/")[0]
    spec = PathFinder.find_spec(__name__, [entry for entry in sys.path if entry != folder])
    if spec is not None and spec.loader is not None:
        from importlib.util import module_from_spec

        sys.modules[__name__] = module = module_from_spec(spec)
        spec.loader.exec_module(module)


sys.meta_path.insert(0, AdaptingFinder())
run_hidden_namesake()
