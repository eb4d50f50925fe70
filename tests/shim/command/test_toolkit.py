"""Programs that NVIDIA's toolkit builds: what works by itself, and the cure for the rest."""

import shutil
import unittest
from pathlib import Path

from harness import Case

NVCC = shutil.which("nvcc")
SOURCE = "$HERE/project/reverse_test.cu"


@unittest.skipUnless(NVCC, "needs nvcc")
class Toolkit(Case):
    def test_a_static_runtime_gets_its_cure_also_in_a_child(self) -> None:
        self.shell(f"nvcc {SOURCE} -o static")
        says = ("in `./static 64`", "-cudart shared", "CUDA_RUNTIME_LIBRARY")
        self.shell("cukiln exec -- sh -c './static 64; exit $?'", 1, says)

    def test_machine_code_without_ptx_gets_its_cure(self) -> None:
        self.shell(f"nvcc -cudart shared -gencode arch=compute_80,code=sm_80 {SOURCE}")
        self.shell("cukiln exec -- ./a.out 64", 1, ("sm_80", "no PTX", "code=compute_80"))

    def test_the_native_architecture_is_the_cpu_devices(self) -> None:
        self.prints(f"cukiln exec --device cpu:sm_90 -- nvcc -arch=native {SOURCE}", "")
        self.prints("cukiln exec --device cpu:sm_90 -- ./a.out 64", "")
        self.assertIn(b"sm_90", (self.folder / "a.out").read_bytes())

    def test_machine_code_that_the_command_built_keeps_its_source_lines(self) -> None:
        self.write("add.cu", "__device__ void add(int* p) {\n  atomicAdd(p + 1, 1);\n}")
        self.write(
            "main.cu",
            "__device__ void add(int* p);\n"
            "__global__ void k(int* p, int words) {\n"
            "  if (words == 1) add(p);\n"
            "  p[words] = 1;\n"
            "}\n"
            "int main(int n, char**) { int* p; cudaMalloc(&p, 4); k<<<1, 1>>>(p, n); }",
        )
        self.shell("cukiln exec -- nvcc -gencode arch=compute_80,code=sm_80 -rdc=true *.cu")
        self.shell("cukiln exec -- ./a.out", 3, ("add.cu:2: ", "atomicAdd(p + 1, 1);"))
        self.shell("cukiln exec -- ./a.out second", 3, ("main.cu:4: ",))

    def test_a_debug_build_gets_no_warning(self) -> None:
        self.prints(f"cukiln exec -- nvcc -G -Werror all-warnings -cubin {SOURCE}", "")

    def test_a_closed_library_is_named(self) -> None:
        cublas = next(Path(str(NVCC)).resolve().parents[1].glob("lib*/libcublas.so.*"), None)
        if cublas is None:
            self.skipTest("needs cuBLAS")
        create = f"from ctypes import *; CDLL('{cublas}').cublasCreate_v2(byref(c_void_p()))"
        self.shell(f'cukiln exec -- python3 -c "{create}"', 0, ("libcublas", "closed libraries"))
