"""`run_check fix` in a real venv, with the real pip and a folder of tiny wheels as its index."""

import fcntl
import json
import os
import pty
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

from machines import MachineTest, build, gpu_code, run_check

CUDART = "libcudart.so.11.0"
LOADS = "import ctypes\nctypes.CDLL(__path__[0] + '/libkernels.so')\n"


class FixTest(MachineTest):
    """The package `kernels` is installed, and works."""

    options = ("--for", "kernels", "--gpus", "0", "--level", "load")

    def setUp(self):
        super().setUp()
        self.prefix, self.index = self.scratch / "venv", self.scratch / "index"
        self.python = self.prefix / "bin/python"
        self.index.mkdir()
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", self.prefix], check=True)
        (self.site,) = self.prefix.glob("lib/python*/site-packages")
        # pip runs from the wheel that Python carries, which is much quicker than installing it.
        wheels = [*Path("/usr/share/python-wheels").glob("pip-*.whl")]
        wheels += Path(os.__file__).parent.glob("ensurepip/_bundled/pip-*.whl")
        with zipfile.ZipFile(wheels[0]) as pip:
            pip.extractall(self.site)
        self.variables = {
            "HOME": self.scratch,
            "PATH": f"{self.prefix}/bin:{os.defpath}",
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": self.index,
            "PIP_NO_CACHE_DIR": "1",
            "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        }
        self.binary = self.site / "kernels/libkernels.so"
        self.install(self.publish())

    def publish(self, name="kernels", needs=(), init=LOADS, requires=(), version="1.0"):
        info = f"{name}-{version}.dist-info"
        demands = "".join(f"Requires-Dist: {each}\n" for each in requires)
        about = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{demands}"
        files = {
            f"{name}/__init__.py": init,
            f"{name}/libkernels.so": build("libkernels.so", gpu_code("sm_80"), needs).read_bytes(),
            f"{info}/METADATA": about,
            f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: py3-none-any\n",
        }
        files[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in [*files, f"{info}/RECORD"])
        path = self.index / f"{name}-{version}-py3-none-any.whl"
        with zipfile.ZipFile(path, "w") as wheel:
            for member, contents in files.items():
                wheel.writestr(member, contents)
        return path

    def install(self, wheel):
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(self.site)

    def run_check(self, *arguments, **options):
        return run_check(
            *self.options, *arguments, environment=self.variables, cwd=self.scratch, **options
        )

    def run_python(self, *arguments, **options):
        """With no variable but `options`, as an editor would start it."""
        command = [self.python, *arguments]
        return subprocess.run(command, capture_output=True, text=True, **{"env": {}, **options})

    def imports(self):
        return self.run_python("-c", "import kernels").returncode == 0

    def state(self):
        paths = (each for each in self.prefix.rglob("*") if "__pycache__" not in each.parts)
        return {(path, path.is_file() and hash(path.read_bytes())) for path in paths}

    def assert_given_up(self, reason):
        before = self.state()
        ran = self.run_check("fix", "--yes")
        self.assertEqual(ran.exit_code, 1, ran)
        self.assertRegex(ran.output, f"Given up: .*{reason}")
        self.assertNotIn("can do this for you", ran.output)
        self.assertEqual(self.state(), before)


class Asking(FixTest):
    def test_nothing_changes_unasked(self):
        before = self.state()
        self.assertEqual(self.run_check("fix", "--yes").exit_code, 0)
        self.assertEqual(self.state(), before)

        self.binary.unlink()
        before = self.state()
        self.assertIn("run_check fix can do this for you", self.run_check().output)
        self.assertIn("no terminal", self.run_check("fix").errors)
        shown = self.run_check("fix", "--dry-run")
        self.assertEqual(shown.exit_code, 1)
        self.assertIn("reinstall  kernels==1.0", shown.output)
        self.assertEqual(self.state(), before)

    def test_at_a_terminal_the_answer_decides(self):
        self.binary.unlink()
        for answer, exit_code in [(b"\n", 1), (b"y\n", 0)]:
            keyboard, terminal = pty.openpty()
            os.write(keyboard, answer)
            ran = self.run_check("fix", input=None, stdin=terminal)
            os.close(keyboard)
            os.close(terminal)
            self.assertEqual((ran.exit_code, self.imports()), (exit_code, exit_code == 0), ran)

    def test_two_runs_do_not_interleave(self):
        self.binary.unlink()
        folder = os.open(self.prefix, os.O_RDONLY)
        self.addCleanup(os.close, folder)
        fcntl.flock(folder, fcntl.LOCK_EX)
        ran = self.run_check("fix", "--yes")
        self.assertEqual((ran.exit_code, self.binary.exists()), (2, False))
        self.assertIn("Another run_check fix", ran.errors)

    def test_an_externally_managed_python_is_left_alone(self):
        self.binary.unlink()
        (self.prefix / "pyvenv.cfg").unlink()
        real = self.python.resolve()
        self.python.unlink()
        shutil.copy(real, self.python)

        def is_automatic():
            return self.run_check("--format", "json").findings[0]["fixes"][0]["automatic"]

        self.assertTrue(is_automatic())
        (self.site.parent / "EXTERNALLY-MANAGED").write_text("[externally-managed]\n")
        self.assertFalse(is_automatic())
        before = self.state()
        self.assertEqual(self.run_check("fix", "--yes").exit_code, 1)
        self.assertEqual(self.state(), before)


class Curing(FixTest):
    def test_a_cure_can_be_undone_with_no_index(self):
        self.binary.unlink()
        before = self.state()
        ran = self.run_check("fix", "--yes", "--format", "json")
        self.assertEqual((ran.exit_code, ran.json["status"], self.imports()), (0, "pass", True))
        shutil.rmtree(self.index)
        self.assertEqual(self.run_check("fix", "--undo", "--yes").exit_code, 0)
        self.assertEqual(self.state(), before)

    def test_one_run_cures_faults_that_hid_each_other(self):
        self.publish("helper", init="")
        self.install(self.publish(init="import helper\n" + LOADS, requires=["helper"]))
        self.binary.unlink()
        self.assertEqual(self.run_check("--format", "json").codes, ["package-files-missing"])
        ran = self.run_check("fix", "--yes")
        self.assertEqual((ran.exit_code, self.imports()), (0, True), ran)

    def test_undo_spares_later_work(self):
        self.binary.unlink()
        self.run_check("fix", "--yes")
        (self.site / "later.py").write_text("")
        self.binary.write_bytes(b"built by the user")
        ran = self.run_check("fix", "--undo", "--yes")
        self.assertEqual((ran.exit_code, self.binary.read_bytes()), (1, b"built by the user"))
        self.assertIn(str(self.binary), ran.output)

        self.binary.unlink()
        self.assertEqual(self.run_check("fix", "--undo", "--yes").exit_code, 0)
        self.assertTrue((self.site / "later.py").exists())

    def test_undo_spares_the_users_work_in_a_venv_that_is_their_project(self):
        log = self.prefix / "train.log"
        log.write_text("a")
        self.publish(init=f"open({str(log)!r}, 'a').write('b')\nopen({str(log)!r} + '2', 'w')\n")
        self.binary.unlink()
        self.assertEqual(self.run_check("fix", "--yes").exit_code, 0)
        self.assertEqual(self.run_check("fix", "--undo", "--yes").exit_code, 0)
        self.assertEqual((log.read_text(), (self.prefix / "train.log2").exists()), ("ab", True))

    def test_pip_is_not_led_out_of_the_environment(self):
        self.variables["PIP_TARGET"] = self.scratch / "elsewhere"
        self.binary.unlink()
        self.assertEqual(self.run_check("fix", "--yes").exit_code, 0)
        self.assertFalse((self.scratch / "elsewhere").exists())

    def test_the_journal_of_a_copy_does_not_reach_the_original(self):
        self.binary.unlink()
        self.run_check("fix", "--yes")
        copy = shutil.copytree(self.prefix, self.scratch / "copy", symlinks=True)
        ran = self.run_check("fix", "--undo", "--yes", "--python", copy)
        self.assertEqual((ran.exit_code, self.imports()), (2, True))
        self.assertIn("moved or copied", ran.errors)

    def test_journal_format_1_is_read(self):
        entry = self.prefix / ".cuload/journal/1"
        entry.mkdir(parents=True)
        (entry / "0").write_text("old")
        os.utime(entry / "0", ns=(0, 5))
        path = str(self.site / "gone.py")
        fields = ["cuload journal 1", "1", "Remove it.", "closed", "1", str(self.prefix)]
        fields += [path, "0", "file", "3", "5", "", "none", "0", "0", ""]
        (entry / "entry").write_text("\0".join(["cuload journal 2", *fields[1:]]))
        self.assertIn("a later run_check", self.run_check("fix", "--undo", "--yes").errors)
        (entry / "entry").write_text("\0".join(fields))
        self.assertEqual(self.run_check("fix", "--undo", "--yes").exit_code, 0)
        self.assertEqual(Path(path).read_text(), "old")


class PuttingBack(FixTest):
    def test_a_step_that_fails(self):
        self.binary.unlink()
        shutil.rmtree(self.index)
        self.assert_given_up("failed")

    def test_a_fault_that_stays(self):
        wheel = self.publish()
        with zipfile.ZipFile(wheel) as archive:
            files = {name: archive.read(name) for name in archive.namelist()}
        files["kernels/libkernels.so"] = files["kernels/libkernels.so"][:200]
        with zipfile.ZipFile(wheel, "w") as archive:
            for name, contents in files.items():
                archive.writestr(name, contents)
        self.binary.unlink()
        self.assert_given_up("")

    def test_a_real_import_that_fails(self):
        self.publish(init="raise RuntimeError('not today')\n")
        self.binary.unlink()
        self.assert_given_up("not today")

    def test_an_answer_that_breaks_another_package(self):
        self.install(self.publish("base", init=""))
        self.install(self.publish("other", init="", requires=["base<2"]))
        self.publish("base", init="", version="2.0")
        self.publish("helper", init="", requires=["base>=2"])
        self.install(self.publish(init="import helper\n", requires=["helper"]))
        self.assert_given_up("other 1.0 requires base<2")

    def start_slow_fix(self):
        """Returns once the package is written, while its import waits."""
        self.publish(init=f"import os, time\nos.mkdir({str(self.scratch / 'in')!r})\ntime.sleep(2)")
        self.binary.unlink()
        before = self.state()
        fix = subprocess.Popen(
            [os.path.abspath(os.environ["RUN_CHECK"]), *self.options, "fix", "--yes"],
            env={name: str(value) for name, value in self.variables.items()},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        while not (self.scratch / "in").exists() and fix.poll() is None:
            time.sleep(0.01)
        return fix, before

    def test_an_interruption(self):
        fix, before = self.start_slow_fix()
        fix.send_signal(signal.SIGTERM)
        self.assertEqual(fix.wait(), 1)
        self.assertEqual(self.state(), before)

    def test_a_run_that_is_killed(self):
        fix, before = self.start_slow_fix()
        fix.kill()
        fix.wait()
        self.assertIn("was cut off", self.run_check("fix", "--yes").errors)
        self.assertEqual(self.run_check("fix", "--undo", "--yes").exit_code, 0)
        self.assertEqual(self.state(), before)


class Lasting(FixTest):
    options = ("--gpus", "0", "--level", "load")

    def setUp(self):
        super().setUp()
        self.install(self.publish(needs=[CUDART]))
        self.folder = self.scratch / "cuda 11/lib"
        self.folder.mkdir(parents=True)
        shutil.copy(build(CUDART), self.folder / CUDART)
        self.variables["CUDA_HOME"] = self.folder.parent

    def test_a_variable_holds_however_python_is_started(self):
        before = self.state()
        self.assertFalse(self.imports())
        self.assertEqual(self.run_check("fix", "--yes").exit_code, 0)
        self.assertEqual((self.imports(), self.run_check().exit_code), (True, 0))

        script = "import json, kernels, os, sys; print(json.dumps([sys.argv, sys.flags.isolated, "
        script += "sys.prefix, os.environ['LD_LIBRARY_PATH'], os.getenv('CULOAD_STARTED_AGAIN')]))"
        ran = self.run_python("-I", "-", "", "a b", input=script, env={"LD_LIBRARY_PATH": "/own"})
        self.assertEqual(
            json.loads(ran.stdout),
            [["-", "", "a b"], 1, str(self.prefix), f"{self.folder}:/own", None],
        )

        self.run_check("fix", "--undo", "--yes")
        self.assertEqual(self.imports(), False)
        self.assertEqual(self.state(), before)

    def test_a_program_that_python_does_not_start_does_not_get_it(self):
        self.run_check("fix", "--yes")
        program = build("", "", [CUDART, "libc.so.6"])
        ran = self.run_check("--for", program, "--format", "json")
        self.assertEqual(ran.codes, ["library-not-on-search-path"])
        self.assertFalse(ran.findings[0]["fixes"][0]["automatic"])
