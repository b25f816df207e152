"""run_check on this very machine, where that gives it no disk, home, /proc, fork or answer."""

import json
import os
import resource
import shlex
import shutil
import signal
import stat
import subprocess
import sys

from machines import MachineTest, Ran, build, check, run_check, runpath

RUN_CHECK = os.path.abspath(os.environ["RUN_CHECK"])
NOBODY = 65534
SANITIZED = bool(os.environ.get("CULOAD_SANITIZE"))

#: Mounts a FUSE file system that nothing serves, and becomes the command that follows the folder.
DEAD_MOUNT = """
import ctypes, os, sys
fuse = os.open("/dev/fuse", os.O_RDWR)
os.set_inheritable(fuse, True)
options = f"fd={fuse},rootmode=40000,user_id=0,group_id=0".encode()
if ctypes.CDLL(None).mount(b"dead", os.fsencode(sys.argv[1]), b"fuse", 0, options) != 0:
    sys.exit("cannot mount")
os.execv(sys.argv[2], sys.argv[2:])
"""


class LiveTest(MachineTest):
    def setUp(self):
        super().setUp()
        self.lib = self.scratch / "lib"
        self.environment = self.stand_ins(self.lib)

    def run_after(self, setup, *arguments, input="", **variables):
        """In a mount namespace of its own. `setup` is shell that ends by running its arguments."""
        enter = ["unshare", "--mount", *(["--map-root-user"] if os.geteuid() else []), "sh", "-ec"]
        if subprocess.run(
            [*enter, setup, "sh", shutil.which("true")], capture_output=True
        ).returncode:
            self.skipTest("this user cannot make such a mount")
        # Only run_check gets the variables: any other program would hang on a dead entry.
        assignments = [
            f"{name}={value}" for name, value in {**self.environment, **variables}.items()
        ]
        command = [*enter, setup, "sh", shutil.which("env"), "-i", *assignments, RUN_CHECK]
        ran = subprocess.run(
            [*command, *map(str, arguments)],
            input=input,
            capture_output=True,
            text=True,
            timeout=120,
        )
        return Ran(ran.returncode, ran.stdout, ran.stderr)

    def assert_complains(self, ran, words):
        self.assertEqual(ran.exit_code, 2, ran)
        self.assertIn(words, ran.errors)


class DeadMounts(LiveTest):
    def run_dead(self, *arguments, **options):
        self.dead.mkdir(parents=True, exist_ok=True)
        setup = shlex.join(["exec", sys.executable, "-c", DEAD_MOUNT, str(self.dead)]) + ' "$@"'
        return self.run_after(setup, *arguments, "--timeout", "3", "--format", "json", **options)

    def setUp(self):
        super().setUp()
        self.dead = self.scratch / "home/dead"

    def test_entries_of_the_search_path_are_one_finding_and_the_rest_is_checked(self):
        ran = self.run_dead(LD_LIBRARY_PATH=f"{self.dead}/a:{self.dead}/b/lib:{self.lib}")
        self.assertEqual((ran.exit_code, ran.codes), (1, ["path-timed-out"]))
        self.assertIn(f"{self.dead} does not answer", ran.findings[0]["summary"])
        self.assertEqual(
            ran.findings[0]["fixes"][0]["command"], f"export LD_LIBRARY_PATH={self.lib}"
        )
        self.assertIn("cudnn", ran.json["devices"][0]["verified"])

    def test_a_run_path_that_leads_there_through_a_link(self):
        (self.scratch / "link").symlink_to(self.dead / "lib")
        flags = [runpath("$ORIGIN/link:$ORIGIN/lib")]
        app = shutil.copy(build("", needs=["libcudart.so.12"], flags=flags), self.scratch / "app")
        ran = self.run_dead("--for", app, "--gpus", "0", "--level", "files", LD_LIBRARY_PATH="")
        self.assertEqual((ran.exit_code, ran.codes), (1, ["path-timed-out"]))

    def test_one_that_only_the_look_for_a_fix_meets_is_a_warning(self):
        log = "libcudnn.so.8: cannot open shared object file: No such file or directory"
        ran = self.run_dead("explain", "--log", "-", input=log, HOME=self.dead.parent)
        severities = {each["code"]: each["severity"] for each in ran.json["report"]["findings"]}
        self.assertEqual(severities["path-timed-out"], "warning")
        self.assertEqual(ran.json["log"]["files"], ["libcudnn.so.8"])

    def test_a_file_that_the_user_names_there(self):
        for option in ("--for", "--root", "-o", "--from", "explain --log"):
            with self.subTest(option):
                self.assert_complains(
                    self.run_dead(*option.split(), self.dead / "x"), "does not answer"
                )


class Output(LiveTest):
    COMMANDS = (
        [],
        ["--help"],
        ["--version"],
        ["explain"],
        ["why", "cudnn"],
        ["snapshot", "-o", "-"],
    )

    def test_a_closed_pipe_or_a_full_device(self):
        reader, writer = os.pipe()
        os.close(reader)
        with open(writer, "wb") as pipe, open("/dev/full", "wb") as full:
            for stream, reason in ((pipe, "Broken pipe"), (full, "No space left on device")):
                for command in self.COMMANDS:
                    ran = run_check(*command, stdout=stream, environment=self.environment)
                    self.assert_complains(ran, f"cannot write the output: {reason}")

    def test_a_full_disk(self):
        disk = self.scratch / "disk"
        disk.mkdir()
        setup = (
            f'mount -t tmpfs -o size=4k none {disk}; echo old > {disk}/a.json; "$@" || status=$?'
        )
        setup += f"; ls -A {disk}; cat {disk}/*; exit $status"
        for command in ([], ["snapshot"]):
            ran = self.run_after(setup, *command, "-o", disk / "a.json")
            self.assert_complains(ran, f"cannot write {disk}/a.json: No space left on device")
            self.assertTrue(ran.output.endswith("a.json\nold\n") and ".cuload" not in ran.output)

    def test_a_limit_on_file_size(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

        ran = run_check(
            "-o", self.scratch / "a.json", environment=self.environment, preexec_fn=limit
        )
        self.assert_complains(ran, "File too large")

    def test_exec_leaves_its_command_the_usual_signals(self):
        ran = run_check("exec", "--", "sh", "-c", "kill -PIPE $$", environment=self.environment)
        self.assertEqual(ran.exit_code, -signal.SIGPIPE)


class Links(LiveTest):
    """A program that asks for libnvinfer.so, which only a link in the user's cache can give it."""

    def setUp(self):
        super().setUp()
        self.home = self.scratch / "home"
        self.home.mkdir()
        self.cache = self.home / ".cache/cuload"
        shutil.copy(build("libnvinfer.so.10"), self.lib / "libnvinfer.so.10")
        app = shutil.copy(build("", needs=["libnvinfer.so"]), self.scratch / "app")
        self.target = ["--for", app, "--gpus", "0", "--level", "files"]

    def env(self):
        return run_check("env", *self.target, environment={**self.environment, "HOME": self.home})

    def assert_private(self):
        (folder,) = self.cache.iterdir()
        self.assertEqual(
            [stat.S_IMODE(each.stat().st_mode) for each in (self.cache, folder)], [0o700] * 2
        )
        self.assertEqual((folder / "libnvinfer.so").resolve(), self.lib / "libnvinfer.so.10")

    def assert_lacks_cache(self, ran):
        self.assertEqual((ran.exit_code, ran.output), (1, ""))
        self.assertIn("neither HOME nor XDG_CACHE_HOME names a folder of this user's", ran.errors)

    def test_the_folder_is_closed_to_others_even_where_it_was_open(self):
        self.cache.mkdir(parents=True)
        self.cache.chmod(0o777)
        self.assertEqual(self.env().exit_code, 0)
        self.assert_private()

    def test_so_is_the_one_that_the_printed_command_makes(self):
        ran = check(*self.target, environment={**self.environment, "HOME": self.home})
        subprocess.run(["sh", "-ec", ran.findings[0]["fixes"][0]["command"]], umask=0, check=True)
        self.assert_private()

    def test_another_users_folder_is_not_used(self):
        if os.geteuid() != 0:
            self.skipTest("only root can give a folder away")
        self.env()
        (folder,) = self.cache.iterdir()
        os.chown(folder, NOBODY, NOBODY)
        self.assert_complains(self.env(), f"{folder} belongs to another user")
        os.chown(self.cache, NOBODY, NOBODY)
        self.assert_lacks_cache(self.env())

    def test_no_home(self):
        self.assert_lacks_cache(run_check("env", *self.target, environment=self.environment))
        self.assertEqual(check(environment=self.environment).json["status"], "pass")

    def test_a_read_only_home(self):
        setup = f'mount -t tmpfs -o ro none {self.home}; exec "$@"'
        self.assert_lacks_cache(self.run_after(setup, "env", *self.target, HOME=self.home))
        self.assertEqual(self.run_after(setup, HOME=self.home).exit_code, 0)
        ran = self.run_after(
            setup, "env", *self.target, HOME=self.home, XDG_CACHE_HOME=self.scratch
        )
        self.assertIn(f"{self.scratch}/cuload/", ran.output)


class Cures(LiveTest):
    def test_a_guess_leads_to_no_folder_that_is_open_to_all_nor_to_the_working_folder(self):
        folder = self.scratch / "folder"
        folder.mkdir()
        shutil.copy(build("libnvinfer.so.10"), folder / "libnvinfer.so.10")
        app = shutil.copy(build("", needs=["libnvinfer.so.10"]), self.scratch / "app")

        def cure(**variables):
            arguments = ["env", "--for", app, "--gpus", "0", "--level", "files"]
            return run_check(*arguments, environment=variables, cwd=folder).output

        self.assertIn(str(folder), cure(LD_LIBRARY_PATH=folder / "gone"))
        self.assertEqual([cure(LD_LIBRARY_PATH="build"), cure(PATH="/bin:.")], ["", ""])
        folder.chmod(0o1777)
        self.assertEqual(cure(LD_LIBRARY_PATH=folder / "gone"), "")
        self.assertIn(str(folder), cure(LIBRARY_PATH=folder))


class Probe(LiveTest):
    def test_its_own_rpath_does_not_steer_what_the_libraries_open(self):
        """The system has a libresolv.so.2 too, which lacks this function."""
        own = build("libresolv.so.2", "int from_the_path(void) { return 0; }")
        source = "int from_the_path(void); int use(void) { return from_the_path(); }"
        shutil.copy(own, self.lib / "libresolv.so.2")
        shutil.copy(build("libcufft.so.11", source, [own]), self.lib / "libcufft.so.11")
        ran = check("--gpus", "0", "--need", "cufft=11", environment=self.environment)
        self.assertEqual((ran.exit_code, ran.codes), (0, []))


class Kernel(LiveTest):
    def setUp(self):
        if SANITIZED:
            self.skipTest("a sanitizer needs /proc, and threads of its own")
        super().setUp()

    def test_no_proc(self):
        ran = self.run_after('mount -t tmpfs none /proc; exec "$@"', "--format", "json")
        self.assertEqual((ran.exit_code, ran.codes), (0, []))
        self.assertIn("cudnn", ran.json["devices"][0]["verified"])
        self.assertIn("/proc is not mounted", " ".join(ran.json["not_checked"]))

    def test_no_permission_to_fork(self):
        def limit():
            if os.geteuid() == 0:
                os.setuid(NOBODY)
            resource.setrlimit(resource.RLIMIT_NPROC, (0, 0))

        self.scratch.chmod(0o755)
        ran = subprocess.run(
            [shutil.copy(RUN_CHECK, self.scratch), "--gpus", "0", "--format", "json"],
            env={name: str(value) for name, value in self.environment.items()},
            capture_output=True,
            preexec_fn=limit,
        )
        report = json.loads(ran.stdout)
        self.assertEqual((ran.returncode, report["status"]), (2, "incomplete"))
        self.assertIn("no child process could be started", " ".join(report["not_checked"]))
