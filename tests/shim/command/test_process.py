"""The command is transparent to its program, and redirects only that program's CUDA libraries."""

import os
import pty
import signal
import subprocess
import sys

from harness import COMMAND, LIBRARIES, Case


class Transparency(Case):
    def test_the_status_is_the_programs(self) -> None:
        self.prints("cukiln exec -- true", "")
        self.shell("cukiln exec -- sh -c 'exit 42'", 42)
        self.shell("cukiln exec -- sh -c 'kill -SEGV $$'", 139, ("sh was killed: Segmentation",))

    def test_the_status_survives_a_parent_that_ignores_its_children(self) -> None:
        self.shell("trap '' CHLD; exec cukiln exec -- sh -c 'exit 42'", 42)

    def test_a_program_that_cannot_start_is_named(self) -> None:
        self.write("plain", "")
        self.shell("cukiln exec -- ./absent", 127, ("cannot run ./absent: No such file",))
        self.shell("cukiln exec -- plain", 127, ("not on the PATH; write ./plain",))
        self.shell("cukiln exec -- ./plain", 126, ("Permission denied",))

    def test_wrong_usage_runs_nothing(self) -> None:
        self.shell("cukiln exec", 2, ("needs a program",))
        for options, part in [
            ("--device gpu", "must be cpu or cpu:sm_90"),
            ("--devices 17", "from 1 to 16"),
            ("--check all", "race"),
            ("--unknown", "--unknown"),
        ]:
            self.assertEqual(
                self.shell(f"cukiln exec {options} -- echo ran", 2, (part,)).stdout, ""
            )

    def test_arguments_and_input_arrive_unchanged(self) -> None:
        arguments = "printf '<%s>' '' '[a,b]' -- --help 'c d'"
        for options in ["--", "", "--devices 2 --leaks", "--check=race"]:
            self.prints(f"cukiln exec {options} {arguments}", "<><[a,b]><--><--help><c d>")
        self.prints("echo text | cukiln exec -- cat", "text")

    def test_no_descriptor_and_no_blocked_signal_is_added(self) -> None:
        for probe in ["ls /proc/self/fd", "grep -E 'Sig(Blk|Ign)' /proc/self/status"]:
            self.prints(f"cukiln exec -- {probe}", self.shell(probe).stdout.strip())

    def test_it_leaves_no_file(self) -> None:
        self.prints("TMPDIR=. cukiln exec -- sh -c 'kill -INT $$'; ls -A", "")

    def test_an_inner_command_changes_just_what_it_names(self) -> None:
        inner = "cukiln exec --devices 3 -- printenv CUKILN_DEVICE CUKILN_CPU_DEVICES LD_AUDIT"
        self.prints(
            f"cukiln exec --device cpu:sm_90 -- {inner}", f"cpu:sm_90\n3\n{LIBRARIES}/loader.so"
        )

    def test_the_users_sitecustomize_still_runs(self) -> None:
        self.write("own/sitecustomize.py", "print('mine')")
        self.prints("PYTHONPATH=own cukiln exec -- python3 -c pass", "mine")

    def test_a_command_without_its_libraries_says_so(self) -> None:
        self.shell(f"cp {COMMAND} . && ./cukiln exec -- true", 1, ("exec needs libcuda.so.1",))


class Signals(Case):
    # It ends with the number of signals that it gets within 0.2 s of the first.
    COUNTER = """if True:
        import signal, sys
        awaited = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}
        signal.pthread_sigmask(signal.SIG_BLOCK, awaited)
        print("ready", flush=True)
        count = 0
        while signal.sigtimedwait(awaited, 0.2 if count else 60):
            count += 1
        sys.exit(count)"""
    WORDS = (COMMAND, "exec", "--", sys.executable, "-c", COUNTER)

    def test_a_signal_to_the_command_reaches_the_program(self) -> None:
        for number in [signal.SIGTERM, signal.SIGINT, signal.SIGHUP]:
            with subprocess.Popen(self.WORDS, stdout=subprocess.PIPE) as command:
                assert command.stdout and command.stdout.readline() == b"ready\n"
                command.send_signal(number)
                self.assertEqual(command.wait(30), 1)

    def test_the_program_dies_with_the_command(self) -> None:
        scratch = {**os.environ, "TMPDIR": str(self.folder)}
        with subprocess.Popen(self.WORDS, stdout=subprocess.PIPE, env=scratch) as command:
            assert command.stdout and command.stdout.readline() == b"ready\n"
            command.kill()
            self.assertEqual(command.communicate(timeout=30)[0], b"")

    def test_control_c_reaches_the_program_once(self) -> None:
        command, terminal = pty.fork()
        if command == 0:
            os.execv(COMMAND, self.WORDS)
        self.addCleanup(os.close, terminal)
        self.assertIn(b"ready", os.read(terminal, 100))
        os.write(terminal, b"\x03")
        self.assertEqual(os.waitstatus_to_exitcode(os.waitpid(command, 0)[1]), 1)


class Loading(Case):
    def setUp(self) -> None:
        super().setUp()
        self.write("theirs/library.c", "int cuDriverGetVersion(int* version) { return 99; }")
        self.shell("cc -shared theirs/library.c -Wl,-soname,libcuda.so.1 -o theirs/libcuda.so.1")

    def test_ours_wins_over_a_programs_own_search_path(self) -> None:
        self.write(
            "main.c",
            "int cuDriverGetVersion(int*); int main() { int v; return cuDriverGetVersion(&v); }",
        )
        for tags in ["--disable-new-dtags", "--enable-new-dtags"]:
            self.shell(f"cc main.c theirs/libcuda.so.1 -Wl,{tags},-rpath,$PWD/theirs")
            self.shell("./a.out", 99)
            self.shell("cukiln exec -- sh -c 'unset LD_LIBRARY_PATH; ./a.out'", 0)

    def test_dlopen_gives_ours_by_any_name(self) -> None:
        self.write(
            "load.py",
            "import ctypes, sys\n"
            "for name in sys.argv[1:]: ctypes.CDLL(name)\n"
            "print(*sorted({l.split()[-1] for l in open('/proc/self/maps') if '/libcuda' in l}))",
        )
        driver = f"{LIBRARIES}/libcuda.so.1"
        for names, loaded in [
            ("libcuda.so libcuda.so.1 theirs/libcuda.so.1", driver),
            ("libcudart.so libcudart.so.13", f"{driver} {LIBRARIES}/libcudart.so.13"),
            ("theirs/libcudart.so.12.4.127", f"{driver} {LIBRARIES}/libcudart.so.12"),
        ]:
            self.prints(f"cukiln exec -- python3 load.py {names}", loaded)

    def test_a_library_with_much_static_tls_loads(self) -> None:
        self.write("big.c", "__thread char big[100000]; int last() { return big[99999] + 7; }")
        self.write(
            "main.c", "int last(); int main(int count, char** words) { return last() + count; }"
        )
        self.shell(
            "cc -shared -fPIC -ftls-model=initial-exec big.c -o big.so && cc main.c ./big.so"
        )
        self.shell("cukiln exec -- ./a.out x", 9)


class Linking(Case):
    def test_each_way_to_ask_for_the_static_runtime_gets_the_shared_one(self) -> None:
        self.write("main.c", "int kind(); int main() { return kind(); }")
        self.write("a kit/runtime.c", "int kind() { return KIND; }")
        self.write("arguments", "'-La kit' -lcudart_static")
        self.shell(
            "cd 'a kit' && cc -c -DKIND=1 runtime.c && ar rc libcudart_static.a runtime.o && "
            "cc -shared -DKIND=2 runtime.c -Wl,-soname,libcudart.so.13 -o libcudart.so.13"
        )
        for words in ["-L 'a kit' -lcudart_static", "'a kit/libcudart_static.a'", "@arguments"]:
            self.shell(f"cc main.c {words} && ./a.out", 1)
            self.shell(f"cukiln exec -- cukiln exec -- cc main.c {words} && ./a.out", 2)
        self.shell("cukiln exec -- cc -static main.c @arguments && ./a.out", 1)
