"""Scripts that know nothing of cukiln run under the command that lies beside this Python."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

COMMAND = os.environ.get("CUKILN_COMMAND", Path(sys.executable).with_name("cukiln"))
SCRIPTS = Path(__file__).with_name("scripts")


@pytest.mark.parametrize(
    ("client", "faulting_line"),
    [
        ("bindings", "twice.cu:2"),
        ("core", "scale.cu:2"),
        ("numba", "with_numba.py:19"),
        ("triton", "with_triton.py:15"),
    ],
)
def test_it_computes_and_an_overrun_has_its_line(
    client: str, faulting_line: str, tmp_path: Path
) -> None:
    def run(extra: str) -> subprocess.CompletedProcess[str]:
        options = ["--device", "cpu:sm_90", "--check", "race"]
        script = SCRIPTS / f"with_{client}.py"
        return subprocess.run(
            [COMMAND, "exec", *options, "--", sys.executable, script, extra],
            env={**os.environ, "TRITON_CACHE_DIR": str(tmp_path)},
            capture_output=True,
            text=True,
            timeout=300,
        )

    right = run("0")
    assert (right.returncode, right.stdout) == (0, "right\n"), right.stderr
    assert "cukiln:" not in right.stderr
    wrong = run("1")
    assert wrong.returncode == 3, wrong.stderr
    assert faulting_line in wrong.stderr
