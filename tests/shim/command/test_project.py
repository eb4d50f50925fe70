"""The recipe of docs/exec.md. It is run for the installed package and for the wheel."""

import shutil
import unittest

from harness import Case

BUILD = "cukiln exec -- cmake --build build"
TEST = "cukiln exec --check race -- ctest --test-dir build"


@unittest.skipUnless(shutil.which("nvcc"), "needs nvcc")
class Project(Case):
    def test_it_passes_and_then_fails_at_the_lines_of_planted_faults(self) -> None:
        self.shell("cp $HERE/project/* . && cukiln exec -- cmake -B build -G Ninja")
        self.shell(BUILD)
        self.assertIn("100% tests passed", self.shell(TEST).stdout)

        # The first test has no thread to spare, and the second's data lies within one warp.
        plant = "s/if (i < count) staged/staged/; s/__syncthreads();//"
        self.shell(f"sed -i '{plant}' reverse_test.cu && {BUILD}")
        report = self.shell(TEST, 3).stderr
        race, overrun = report.split("reverse_test 20`")
        for part in ["reverse_test 64`", "race", "reverse_test.cu:9"]:
            self.assertIn(part, race)
        for part in ["reverse_test.cu:7", "staged[i] = data[i];"]:
            self.assertIn(part, overrun)
