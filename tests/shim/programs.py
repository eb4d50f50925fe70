#!/usr/bin/env python3
"""Builds the programs of programs/ with nvcc, runs them, and compares their output with NAME.txt.

With --build-folder they run on the CPU device, as cpu:sm_90. With --gpu they run on NVIDIA's
libraries, which is how the expected files are recorded. An exit status other than 0 is a last line
of the output. A program may have these comment lines:

    // nvcc: -rdc=true -lcuda    more flags; with its own -arch or -gencode it gets no default one
    // exec: --devices 2         more options for `cukiln exec`
    // faults: on purpose        `cukiln exec` must end with status 3
    // needs: cutlass            skipped unless --cutlass names that library's include folder
"""

import argparse
import difflib
import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PROGRAMS = Path(__file__).resolve().parent / "programs"
FAULTED = 3
SKIPPED = 77


def words(source, key):
    """What the source's `// key:` lines say."""
    return shlex.split(" ".join(re.findall(rf"^// {key}: (.*)$", source.read_text(), re.MULTILINE)))


def build(source, options):
    """The program's path. It is built again only if its sources or its command have changed."""
    flags = words(source, "nvcc")
    if not any(flag.startswith(("-arch", "-gencode")) for flag in flags):
        flags.append("-gencode=arch=compute_90,code=compute_90")
    if "cutlass" in words(source, "needs"):
        flags.append(f"-I{options.cutlass.resolve()}")
    stubs = Path(options.nvcc).resolve().parents[1] / "lib64/stubs"
    command = [options.nvcc, "-std=c++17", "-cudart=shared", f"-L{stubs}", str(source), *flags]
    texts = [
        path.read_text()
        for path in [source, *sorted(PROGRAMS.glob("*.*h")), *sorted(PROGRAMS.glob("*/*"))]
    ]
    key = hashlib.sha256(repr((command, texts)).encode()).hexdigest()
    program = options.binaries / source.stem
    stamp = program.with_suffix(".key")
    if not (program.exists() and stamp.exists() and stamp.read_text() == key):
        subprocess.run(
            [*command, "-o", program], cwd=PROGRAMS, check=True, capture_output=True, text=True
        )
        stamp.write_text(key)
    return program


def run(source, program, options):
    """The program's output with its status, and what it wrote to standard error."""
    environment = dict(os.environ)
    folders = [Path(options.nvcc).resolve().parents[1] / "lib64"]
    command = [program]
    if not options.gpu:
        settings = ["--device", "cpu:sm_90", *words(source, "exec")]
        command = [options.build_folder / "bin/cukiln", "exec", *settings, "--", program]
    folders += filter(None, [environment.get("LD_LIBRARY_PATH")])
    environment["LD_LIBRARY_PATH"] = ":".join(map(str, folders))
    result = subprocess.run(
        command,
        env=environment,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=options.timeout,
        check=False,
    )
    # The command fails after a fault that the program handles, and a GPU does not.
    success = FAULTED if words(source, "faults") and not options.gpu else 0
    status = f"exit status {result.returncode}\n" if result.returncode != success else ""
    return result.stdout + status, result.stderr


def check(source, options):
    """What is wrong with the program, or an empty string."""
    try:
        output, errors = run(source, build(source, options), options)
    except subprocess.CalledProcessError as error:
        return f"does not build:\n{error.stdout}{error.stderr}"
    except subprocess.TimeoutExpired:
        return f"ran for over {options.timeout} s\n"
    if options.outputs:
        (options.outputs / f"{source.stem}.txt").write_text(output)
    record = source.with_suffix(".txt")
    expected = record.read_text() if record.exists() else ""
    lines = [text.splitlines(keepends=True) for text in (expected, output)]
    difference = "".join(difflib.unified_diff(*lines, "expected", "printed", n=0))
    return difference and f"prints something else:\n{difference}{errors}"


def parse_options():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("names", nargs="*", default=["*"], help="programs, or patterns for them")
    where = parser.add_mutually_exclusive_group(required=True)
    where.add_argument("--build-folder", type=Path, help="cukiln's")
    where.add_argument("--gpu", action="store_true")
    parser.add_argument("--outputs", type=Path, help="write each output to this folder")
    parser.add_argument("--binaries", type=Path, help="keep the programs in this folder")
    parser.add_argument("--cutlass", type=Path)
    parser.add_argument("--nvcc", default=shutil.which("nvcc") or "/usr/local/cuda/bin/nvcc")
    parser.add_argument("--jobs", "-j", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--timeout", type=int, default=60, help="for each program, in seconds")
    options = parser.parse_args()
    options.binaries = (
        options.binaries or Path(options.build_folder or "build") / "programs"
    ).resolve()
    return options


def main():
    options = parse_options()
    if not Path(options.nvcc).exists():
        print("skipped: needs nvcc")
        return SKIPPED
    for folder in filter(None, [options.binaries, options.outputs]):
        folder.mkdir(parents=True, exist_ok=True)
    sources = sorted({path for name in options.names for path in PROGRAMS.glob(f"{name}.cu")})
    if not (options.cutlass and options.cutlass.is_dir()):
        sources = [source for source in sources if "cutlass" not in words(source, "needs")]
    failures = 0
    with ThreadPoolExecutor(options.jobs) as pool:
        problems = pool.map(lambda source: check(source, options), sources)
        for source, problem in zip(sources, problems, strict=True):
            if problem:
                print(f"FAILED {source.stem} {problem}", flush=True)
                failures += 1
    print(f"{len(sources) - failures} of {len(sources)} programs print what is expected")
    return 1 if failures or not sources else 0


sys.exit(main())
