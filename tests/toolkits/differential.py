"""Sends each source through nvcc, and through cukiln with each toolkit, and compares the results.

    differential.py CUKILN WORK_FOLDER [--only PATTERN] [--device ID] [TOOLKIT...]

nvcc is the one on the PATH, run as its users run it. With no toolkit named, cukiln finds its own.
A source may begin with lines `// key: value`:
    flags     for both compilers
    from      the oldest CUDA whose headers have what it uses
    library   a folder of /usr/include that it needs
    compiler  `nvcc`, if NVRTC cannot compile it; every other source must be NVRTC's work
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

parser = argparse.ArgumentParser(usage=__doc__)
parser.add_argument("cukiln")
parser.add_argument("work", type=Path)
parser.add_argument("toolkits", nargs="*")
parser.add_argument("--only", default="")
parser.add_argument("--device", default="cpu")
given = parser.parse_intermixed_args()

FOLDER = Path(__file__).parent
UNWRITTEN = -12345


def run(*command, toolkit=None):
    environment = os.environ | ({"CUKILN_TOOLKIT": toolkit} if toolkit else {})
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600)


def numbers(text):
    return [int(part) for part in text.split(".")]


class Source:
    def __init__(self, path):
        self.path = path
        self.needs = dict(re.findall(r"^// (\w+): (.*)$", path.read_text(), re.MULTILINE))
        self.flags = self.needs.get("flags", "").split()
        if self.needs.get("library") == "eigen3":
            self.flags.append("-I/usr/include/eigen3")
        elif "library" in self.needs:
            self.flags.append("-I/usr/include")

    def launch(self, file, *options, toolkit=None):
        """What the kernel wrote, or None; and the log."""
        shape = ["--device", given.device, "--grid", "1", "--block", "1", "--json", "--verbose"]
        arguments = [f"inout:f64x256={UNWRITTEN}", "1.5", "7"]
        done = run(given.cukiln, "run", file, *shape, *options, "--", *arguments, toolkit=toolkit)
        values = json.loads(done.stdout)["outputs"][0]["values"] if done.returncode == 0 else None
        return values, done.stdout[-300:] * (values is None) + done.stderr

    def ask_nvcc(self):
        ptx = given.work / f"{self.path.stem}.ptx"
        if not ptx.exists() or ptx.stat().st_mtime < self.path.stat().st_mtime:
            usual = ["-ptx", "-arch=compute_89", "--expt-relaxed-constexpr", "--extended-lambda"]
            done = run("nvcc", *usual, *self.flags, self.path, "-o", ptx)
            if done.returncode != 0:
                return f"nvcc refuses it:\n{done.stderr}"
        self.expected, log = self.launch(ptx)
        if self.expected is None or self.expected[0] == UNWRITTEN:
            return f"nvcc's code computes nothing:\n{log}"
        return None

    def suits(self, version, has_nvcc):
        is_new_enough = numbers(version) >= numbers(self.needs.get("from", "12.0"))
        return is_new_enough and (has_nvcc or "compiler" not in self.needs)

    def compare(self, toolkit):
        flags = [f"--flag={flag}" for flag in self.flags]
        values, log = self.launch(self.path, "--no-cache", *flags, toolkit=toolkit)
        compiler = self.needs.get("compiler", "NVRTC")
        if values is None or f"compiled by {compiler}" not in log or "long long for" in log:
            return f"{compiler} does not compile it with nvcc's meaning:\n{log}"
        pairs = enumerate(zip(values, self.expected, strict=True))
        return ", ".join(f"[{i}] is {a}, not {b}" for i, (a, b) in pairs if differ(a, b))


def differ(ours, theirs):
    """The maths functions of two CUDA versions may differ in the last places of a float."""
    if ours == theirs or isinstance(ours, str) or isinstance(theirs, str):
        return ours != theirs
    return theirs == int(theirs) or abs(ours - theirs) > 1e-6 * abs(theirs)


def check_all(title, sources, check):
    """Returns the sources that pass."""
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        problems = list(pool.map(check, sources))
    for source, problem in zip(sources, problems, strict=True):
        if problem:
            print(f"FAIL {title}: {source.path.name}: {problem}")
    passed = [source for source, problem in zip(sources, problems, strict=True) if not problem]
    print(f"{title}: {len(passed)} of {len(sources)} sources pass", flush=True)
    return passed


def main():
    if not shutil.which("nvcc"):
        print("Skipped: there is no nvcc on the PATH")
        return 77
    given.work.mkdir(parents=True, exist_ok=True)
    paths = sorted((FOLDER / "sources").glob("*.cu"))
    every = [Source(path) for path in paths if re.search(given.only, path.name)]
    sources = check_all("nvcc", every, Source.ask_nvcc)
    has_failed = len(sources) < len(every)
    for toolkit in given.toolkits or [None]:
        _, log = every[0].launch(FOLDER / "sources/int128.cu", toolkit=toolkit)
        version = re.search(r"NVRTC (\S+)", log)[1]
        has_nvcc = not toolkit or any(Path(toolkit).glob("**/bin/nvcc"))
        suited = [source for source in sources if source.suits(version, has_nvcc)]
        title = f"CUDA {version}"
        passed = check_all(title, suited, lambda source, t=toolkit: source.compare(t))
        has_failed |= len(passed) < len(suited)
    return int(has_failed)


sys.exit(main())
