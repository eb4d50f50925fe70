"""What the command says at the end, about a program that ignores every error."""

from harness import Case

CLIENT = "python3 $HERE/client.py"
STORE = "data[offset + i * stride] = i;"


class Reports(Case):
    def setUp(self) -> None:
        super().setUp()
        self.write("fill.cu", f"\n  {STORE}\n")

    def test_a_correct_program_gets_no_message(self) -> None:
        self.prints(f"cukiln exec --check race,uninitialized --leaks -- {CLIENT} fill free", "")

    def test_the_options_choose_the_devices(self) -> None:
        self.prints(f"env -u CUKILN_DEVICE cukiln exec -- {CLIENT} describe", "1 8")
        self.prints(f"cukiln exec --device cpu:sm_90 --devices 3 -- {CLIENT} describe", "3 9")

    def test_only_devices_before_hopper_have_a_sync_depth(self) -> None:
        self.prints(f"cukiln exec --device cpu -- {CLIENT} sync_depth", "0")
        self.prints(f"cukiln exec --device cpu:sm_90 -- {CLIENT} sync_depth", "215")

    def test_an_ignored_fault_fails_with_its_program_and_line(self) -> None:
        says = ("client.py overrun`", "fill.cu:2", STORE)
        self.shell(f'cukiln exec -- sh -c "{CLIENT} overrun; {CLIENT} fill"', 3, says)

    def test_a_fault_without_lines_says_how_to_get_them(self) -> None:
        self.shell(f"cukiln exec -- {CLIENT} bare_overrun", 3, ("no line information",))

    def test_a_fault_outlives_a_crash(self) -> None:
        self.shell(f"cukiln exec -- {CLIENT} overrun crash", 3, ("fill.cu:2", "Aborted"))

    def test_a_race_is_a_fault_only_on_request(self) -> None:
        self.prints(f"cukiln exec -- {CLIENT} race", "")
        self.shell(f"cukiln exec --check race -- {CLIENT} race", 3, ("race", "fill.cu:2"))

    def test_a_program_on_our_own_api_gets_the_checks(self) -> None:
        race = "cukiln run $HERE/fill.ptx --grid 1 --block 64 -- out:i32x64 0 0"
        self.assertEqual(self.shell(f"cukiln exec -- {race}").stderr, "")
        self.shell(f"cukiln exec --check race -- {race}", 3, ("race", "fill.cu:2"))
        self.shell(f"CUKILN_DEVICE=cpu CUKILN_CHECK=all {race}", 2, ("CUKILN_CHECK is 'all'",))

    def test_a_refused_copy_names_its_call_and_is_no_fault(self) -> None:
        self.shell(f"cukiln exec -- {CLIENT} long_copy", 0, ("cuMemcpyHtoD", "260"))

    def test_an_unsupported_function_is_named_once_for_all_processes(self) -> None:
        programs = f"{CLIENT} unsupported & {CLIENT} unsupported unsupported; wait"
        outcome = self.shell(f'cukiln exec -- sh -c "{programs}"', 0, ("and 1 other program:",))
        self.assertEqual(outcome.stderr.count("cuGraphicsUnregisterResource"), 1)

    def test_ptx_for_a_newer_gpu_gets_its_cure(self) -> None:
        self.shell(f"cukiln exec --device cpu -- {CLIENT} hopper", 0, ("--device cpu:sm_90",))
        self.prints(f"cukiln exec --device cpu:sm_90 -- {CLIENT} hopper", "")

    def test_leaks_are_listed_on_request(self) -> None:
        self.shell(f"cukiln exec --leaks -- {CLIENT} fill", 0, ("never freed", "256"))

    def test_the_profile_adds_up_all_processes(self) -> None:
        outcome = self.shell(f'cukiln exec --profile -- sh -c "{CLIENT} fill; {CLIENT} fill fill"')
        row = next(line for line in outcome.stderr.splitlines() if STORE in line)
        launches, warps, instructions = 3, 2, 8
        self.assertEqual(row.split()[:2], [str(launches * warps * instructions), "32.0"])
        self.assertEqual(outcome.stdout, "")
