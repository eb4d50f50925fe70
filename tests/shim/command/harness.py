"""What the tests of `cukiln exec` share. CUKILN_COMMAND names the command."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

COMMAND = os.environ["CUKILN_COMMAND"]
LIBRARIES = Path(COMMAND).resolve().parents[1] / "lib/cukiln/exec"
HERE = Path(__file__).resolve().parent

Outcome = subprocess.CompletedProcess[str]


class Case(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def shell(self, line: str, status: int = 0, says: tuple[str, ...] = ()) -> Outcome:
        """Runs `line` in the test's folder, and expects `status`, and `says` on standard error."""
        path = f"{Path(COMMAND).parent}:{os.environ['PATH']}"
        outcome = subprocess.run(
            ["bash", "-c", line],
            cwd=self.folder,
            env={**os.environ, "PATH": path, "HERE": str(HERE)},
            capture_output=True,
            text=True,
            timeout=300,
        )
        self.assertEqual(outcome.returncode, status, outcome.stdout + outcome.stderr)
        for part in says:
            self.assertIn(part, outcome.stderr)
        return outcome

    def prints(self, line: str, expected: str) -> None:
        """Expects `line` to succeed with this output and no message."""
        outcome = self.shell(line)
        self.assertEqual((outcome.stdout.strip(), outcome.stderr), (expected, ""))

    def write(self, name: str, text: str) -> None:
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text(text)
