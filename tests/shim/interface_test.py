"""Holds the libraries of `cukiln exec` to the symbols, parameters and types of CUDA 12 and 13."""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BUILD = Path(sys.argv.pop(1)).resolve()
LIBRARIES = BUILD / "lib/cukiln/exec"
TOOLKITS = {12: ROOT / ".toolkit/versions/12.9", 13: ROOT / ".toolkit/versions/13.0"}
COMPILER = os.environ.get("CXX", "c++")
FLAGS = ["-std=c++20", "-w", *(f"-I{ROOT / folder}" for folder in ("include", "src", "tests"))]


def output(*command, text=None):
    result = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    return result.stdout


def symbols(library):
    """With their versions."""
    return {line.split()[2] for line in output("nm", "-D", "--defined-only", library).splitlines()}


def preprocessed(sources, major):
    text = "".join(f'#include "{source}"\n' for source in sources)
    return output(COMPILER, *FLAGS, f"-DCUDART_MAJOR={major}", "-E", "-xc++", "-", text=text)


def exported_parameters(text):
    """Each function that CUKILN_EXPORT defines in `text`, with its parameter list."""
    pattern = r'extern "C" unsigned (\w+)\((?:shim::Parameter<0, void \((.*?)\)>::)?'
    return {name: parameters for name, parameters in re.findall(pattern, text)}


def structs(text):
    return set(re.findall(r"\bstruct (\w+) {", text))


class Interface(unittest.TestCase):
    def toolkit(self, major):
        if not TOOLKITS[major].is_dir():
            self.skipTest("needs scripts/install.sh --tests --wheels")
        return TOOLKITS[major]

    def includes(self, major):
        return [f"-I{folder}" for folder in self.toolkit(major).glob("nvidia/*/include")]

    def test_the_driver_exports_all_that_the_toolkits_stub_does(self):
        stub = Path("/usr/local/cuda/lib64/stubs/libcuda.so")
        if not stub.exists():
            self.skipTest("needs an installed toolkit")
        self.assertEqual(symbols(stub) - symbols(LIBRARIES / "libcuda.so.1"), set())

    def test_each_runtime_exports_all_that_nvidias_does(self):
        for major in TOOLKITS:
            name = f"libcudart.so.{major}"
            [theirs] = self.toolkit(major).glob(f"nvidia/*/lib/{name}")
            self.assertEqual(symbols(theirs) - symbols(LIBRARIES / name), set())

    def test_types_and_parameters_agree_with_the_headers(self):
        shim = ROOT / "src/shim"
        sources = [*shim.glob("libcudart/**/*.cpp"), *shim.glob("libcuda/versions/*.cpp")]
        for major in TOOLKITS:
            folder = next(self.toolkit(major).glob("nvidia/*/include/cuda.h")).parent
            headers = "".join((folder / h).read_text() for h in ("cuda.h", "cuda_runtime_api.h"))
            declared = set(re.findall(r"\bCUDA(?:RT)?API\s+(\w+)\s*\(", headers))
            text = preprocessed(sources, major)
            # A struct of which we declare only the start is not seen in the list for this version.
            unlisted = structs(text + preprocessed([shim / "libcudart/runtime.hpp"], 0))
            unlisted -= structs(preprocessed([shim / "libcudart/runtime.hpp"], major))
            checks = [
                f"SAME_FUNCTION({name}, {parameters})"
                for name, parameters in exported_parameters(text).items()
                if name in declared and not unlisted & set(re.findall(r"\w+", parameters))
            ]
            self.assertGreater(len(checks), 200)
            source = (HERE / "against_headers.cpp.in").read_text() + "\n".join(checks)
            flags = [*FLAGS, *self.includes(major), f"-DCUDART_MAJOR={major}", "-fsyntax-only"]
            with self.subTest(major):
                output(COMPILER, *flags, "-xc++", "-", text=source)

    def test_a_program_for_cuda_12_runs(self):
        [runtime] = self.toolkit(12).glob("nvidia/*/lib/libcudart.so.12")
        with tempfile.TemporaryDirectory() as folder:
            program = Path(folder) / "cuda_12"
            source = ["-xc++", HERE / "cuda_12.cpp.in", "-xnone"]
            output(COMPILER, "-w", *self.includes(12), *source, runtime, "-o", program)
            printed = output(BUILD / "bin/cukiln", "exec", "--device", "cpu:sm_90", "--", program)
        self.assertEqual(printed, "runtime 12, sm_90, warps of 32, clusters 1, sum 96\n")


unittest.main()
