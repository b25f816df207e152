"""run_check snapshot, and --from."""

import json
import resource
import shutil
import signal
from pathlib import Path

from machines import TOOLKIT, MachineTest, check, gpu_code, run_check, runpath

KEPT = Path(__file__).parent / "snapshots/format-1.json"
UUIDS = ["GPU-5f3c9a1e-7b42-4d68-9e0a-c1d2e3f4a5b6", "GPU-5f4d27c8-93be-41aa-8c57-6e0f1b2d9a47"]


def put_torch(machine, prefix):
    """PyTorch 2.5.1 for CUDA 12.4 in a venv, with NVIDIA's wheels."""
    site = machine.put_venv(prefix)
    wheels = machine.put_nvidia_wheels(codes=["sm_70", "sm_80", "sm_90"])
    path = runpath(":".join(["$ORIGIN", *(each.replace(site, "$ORIGIN/../..") for each in wheels)]))
    needs = ["libcudart.so.12", "libcublas.so.12", "libcudnn.so.9"]
    machine.write(f"{site}/torch/version.py", "__version__ = '2.5.1+cu124'\ncuda = '12.4'\n")
    lib = f"{site}/torch/lib"
    machine.put(lib, "libtorch_global_deps.so", needs=needs, flags=[path])
    machine.put(lib, "libtorch_cuda.so", gpu_code("sm_70", "sm_80", "sm_90"), needs, [path])
    core = f"_C.cpython-311-{machine.cpu.triplet}.so"
    machine.put(f"{site}/torch", core, needs=["libtorch_cuda.so"], flags=[runpath("$ORIGIN/lib")])
    machine.record_wheel("torch", "2.5.1", "torch", requires=["nvidia-cudnn-cu12==9.1.0.70"])


class SnapshotTest(MachineTest):
    def setUp(self):
        super().setUp()
        self.file = self.scratch / "snapshot.json"

    def save(self, machine, *arguments, **options):
        ran = machine.run("snapshot", "-o", self.file, *arguments, **options)
        self.assertEqual((ran.exit_code, ran.errors), (0, ""))
        return self.file.read_text(encoding="ascii")

    def replay(self, *arguments, **options):
        return check("--from", self.file, *arguments, **options)


class Replay(SnapshotTest):
    def assert_replays(self, machine, codes, *arguments):
        live = machine.check(*arguments)
        self.assertEqual(live.codes, codes)
        self.save(machine, *arguments)
        shutil.rmtree(machine.root)
        replay = self.replay(environment={"LD_LIBRARY_PATH": TOOLKIT, "SHELL": "/bin/fish"})
        self.assertEqual((replay.exit_code, replay.json), (live.exit_code, live.json))

    def test_a_working_machine(self):
        self.assert_replays(self.working_machine(), [], "--gpus", "1")

    def test_faults_of_the_driver_and_of_files(self):
        machine = self.working_machine()
        machine.put_driver("570.26")
        machine.remove(f"{TOOLKIT}/libcudnn_ops.so.9")
        machine.write(
            f"{TOOLKIT}/libcudart.so.12.9.1", "version https://git-lfs.github.com/spec/v1"
        )
        codes = ["driver-kernel-mismatch", "file-corrupt", "sublibrary-missing"]
        self.assert_replays(machine, codes, "--gpus", "1", "--cuda", "12")

    def test_a_program_and_a_folder_whose_name_is_not_utf8(self):
        machine = self.machine().put_cuda()
        machine.put_conda("/opt/100%41 \udcff é")
        machine.put_cudnn("/opt/100%41 \udcff é/lib", "8.9.7")
        machine.put_program("/app", ["libcudart.so.12", "libcudnn.so.8"])
        self.assert_replays(machine, ["library-not-on-search-path"], "--for", "/app")

    def test_a_folder_in_the_wrong_variable(self):
        machine = self.machine()
        machine.put_toolkit("/srv/kit")
        machine.environment["LD_LIBRARY"] = "/srv/kit"
        self.assert_replays(machine, ["variable-misnamed"], "--need", "cudart")

    def test_a_framework_on_assumed_gpus(self):
        machine = self.machine()
        put_torch(machine, "/opt/venv")
        assumed = ["--assume-gpu", "A100,T4", "--assume-driver", "550,470"]
        self.assert_replays(machine, ["driver-too-old"], *assumed)

    def test_other_questions_get_the_answers_of_the_machine_itself(self):
        machine = self.machine().put_cuda(codes=["sm_80"])
        machine.put_toolkit("/usr/local/cuda-11.8/lib64", "11.8")
        self.save(machine)
        for arguments, code in (
            (["--need", "cudnn=8"], "wrong-major-version"),
            (["--cuda", "12", "--need", "nccl"], "library-not-installed"),
            (["--cuda", "11", "--need", "cudart", "--loader=system"], "library-not-on-search-path"),
            (["--cuda", "12", "--assume-driver", "470"], "driver-too-old"),
            (["--cuda", "12", "--assume-driver", "575", "--assume-gpu", "T4"], "gpu-unsupported"),
        ):
            with self.subTest(arguments):
                replay = self.replay(*arguments)
                self.assertEqual(replay.codes[0], code)
                self.assertEqual(replay.findings, machine.check(*arguments).findings)

    def test_so_do_questions_about_hardware_that_was_not_asked_about(self):
        unloaded, opened, contained, shadowed = (self.working_machine() for _ in range(4))
        for machine in (unloaded, shadowed):
            for path in ("/sys/module", "/proc/driver", "/dev", "/sys/bus/pci/devices/*"):
                machine.remove(path)
            machine.write("/sys/bus/pci/devices/0000:01:00.0/vendor", "0x10de\n")
            machine.write("/sys/bus/pci/devices/0000:01:00.0/class", "0x030200\n")
            secure_boot = "SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"
            machine.write(f"/sys/firmware/efi/efivars/{secure_boot}", b"\6\0\0\0\1")
        shadowed.environment["LD_LIBRARY_PATH"] = "/opt/stubs"
        shadowed.put("/opt/stubs", "libcuda.so.1")
        version = "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  575.57.08\n"
        opened.write("/proc/driver/nvidia/version", version)
        contained.write("/run/.containerenv")
        for number, machine in enumerate((unloaded, opened, contained, shadowed)):
            self.save(machine)
            machine.environment.clear()
            for arguments in (
                ["--gpus", "1"],
                ["--gpus", "2"],
                ["--assume-driver", "470"],
                ["--assume-driver", "535", "--assume-gpu", "B200"],
            ):
                with self.subTest(machine=number, arguments=arguments):
                    arguments = [*arguments, "--env", "LD_LIBRARY_PATH="]
                    self.assertEqual(self.replay(*arguments).json, machine.check(*arguments).json)

    def test_of_environments_that_are_alike_one_is_kept(self):
        machine = self.machine().put_cuda()
        for name in ("a", "b", "c", "older", "used"):
            prefix = f"/opt/conda/envs/{name}"
            machine.folder(f"{prefix}/conda-meta")
            machine.put(f"{prefix}/lib", "libnccl.so.2")
            if name == "older":
                machine.put_cudnn(f"{prefix}/lib", "8.9.7")
        machine.environment["LD_LIBRARY_PATH"] = "/opt/conda/envs/used/lib"
        files = json.loads(self.save(machine))["machine"]["files"]
        self.assertEqual(files["/opt/conda/envs"]["names"], ["a", "older", "used"])
        for need in ("cudnn=8", "nccl"):
            self.assertEqual(
                self.replay("--need", need).findings, machine.check("--need", need).findings
            )
        del machine.environment["LD_LIBRARY_PATH"]
        for name in ("twin1", "twin2"):
            shutil.copytree(
                machine.at("/opt/conda/envs/older"), machine.at(f"/opt/conda/envs/{name}")
            )
        self.assertNotIn("twin1/lib/libnccl", self.save(machine, "--need", "cudnn=8"))
        self.assert_replays(machine, ["library-not-on-search-path"], "--need", "cudnn=8")

    def test_a_fix_can_be_tried(self):
        machine = self.machine()
        machine.put_toolkit()
        self.save(machine, "--need", "cublas", "--loader", "system")
        self.assertEqual(self.replay().codes, ["library-not-on-search-path"])
        self.assertEqual(self.replay("--env", f"LD_LIBRARY_PATH={TOOLKIT}").codes, [])

    def test_what_was_not_recorded_is_said_to_be_so(self):
        machine = self.machine().put_cuda()
        machine.put_program("/srv/app", ["libcudart.so.12"])
        self.save(machine)
        ran = run_check("--from", self.file, "--for", "/srv/app")
        self.assertEqual(ran.exit_code, 2)
        self.assertIn("/srv/app is not in the snapshot", ran.errors)
        not_checked = self.replay("--env", "LD_LIBRARY_PATH=/elsewhere").json["not_checked"]
        self.assertIn("no record of, such as /elsewhere", "\n".join(not_checked))

    def test_a_failed_write_leaves_the_old_file(self):
        def limit_file_size():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

        machine = self.machine().put_cuda()
        self.file.write_text("old")
        ran = machine.run("snapshot", "-o", self.file, preexec_fn=limit_file_size)
        self.assertEqual((ran.exit_code, self.file.read_text()), (2, "old"))
        self.assertEqual(set(self.scratch.iterdir()), {self.file, machine.root})


class Live(SnapshotTest):
    """At level compute, on the stand-ins, which are gone by the time of the replay."""

    def save_live(self, **variables):
        environment = {**self.stand_ins(self.scratch / "lib"), **variables}
        live = check(environment=environment)
        run_check("snapshot", "-o", self.file, environment=environment)
        shutil.rmtree(self.scratch / "lib")
        return live

    def test_a_crash_replays(self):
        live = self.save_live(STAND_IN="cudnnCreate=abort")
        self.assertEqual((live.json["level"], live.codes), ("compute", ["probe-crashed"]))
        self.assertEqual(self.replay().json, live.json)
        self.assertEqual(self.replay("--gpus", "1").json, live.json)
        self.assertEqual(self.replay("--need", "cudart").codes, [])

    def test_a_gpu_that_computes_wrongly_does_so_for_any_needs(self):
        live = self.save_live(STAND_IN="gpus=8.6,9.0 cuLaunchKernel=wrong@1")
        self.assertEqual(self.replay().json, live.json)
        for arguments in ([], ["--gpus", "2"], ["--need", "cudart"]):
            self.assertEqual(self.replay(*arguments).codes, ["wrong-result"], arguments)

    def test_another_driver_is_assumed_for_the_same_gpus(self):
        self.save_live(STAND_IN="gpus=8.6,9.0")
        ran = self.replay("--assume-driver", "470", "--cuda", "12")
        self.assertEqual(ran.codes[0], "driver-too-old")
        self.assertEqual(
            [each["compute_capability"] for each in ran.json["devices"]], ["8.6", "9.0"]
        )

    def test_what_the_driver_said_does_not_outlive_the_variable_that_caused_it(self):
        self.save_live(CUDA_VISIBLE_DEVICES="")
        self.assertEqual(self.replay().codes, ["devices-hidden"])
        self.assertEqual(self.replay("--env", "CUDA_VISIBLE_DEVICES=0").codes, [])


class Masking(SnapshotTest):
    def machine_of(self, name, home=None):
        home = home or f"/home/{name}"
        machine = self.working_machine()
        machine.remove(f"{TOOLKIT}/libcudnn*")
        machine.put_cudnn(f"{home}/cudnn/lib")
        machine.folder(f"/scratch/{name}/lib")
        machine.environment.update(
            HOME=home, LD_LIBRARY_PATH=f"{home}/cudnn/lib:/scratch/{name}/lib"
        )
        return machine

    def assert_hidden(self, snapshot, *secrets):
        self.assertEqual([secret for secret in secrets if secret in snapshot], [])

    def test_the_home_and_the_name(self):
        for name in ("alice", "a.smith", "curtis", "libby"):
            with self.subTest(name):
                self.assert_hidden(self.save(self.machine_of(name)), name)
                ran = self.replay()
                self.assertEqual(ran.codes, [])
                self.assertEqual(ran.library("cudnn")["path"], "/home/USER/cudnn/lib/libcudnn.so.9")

    def test_a_login_that_is_not_the_name_of_the_home(self):
        machine = self.machine_of("asmith", home="/data/u4711")
        self.assert_hidden(self.save(machine, environment={"USER": "asmith"}), "asmith", "u4711")

    def test_the_name_in_any_letter_case(self):
        machine = self.machine_of("alice")
        machine.folder("/data/ALICE/lib")
        machine.environment["LD_LIBRARY_PATH"] = "/data/ALICE/lib:/home/Alice/cudnn/lib"
        self.assert_hidden(self.save(machine, "--loader", "system").lower(), "alice")
        # There is no /home/Alice, and masking must not make it the home.
        self.assertEqual(self.replay().codes, ["library-not-on-search-path"])

    def test_a_windows_home_under_wsl(self):
        for home in ("/mnt/c/Users/Jo Brandt", "/d/users/jbrandt"):
            machine = self.machine_of("alice")
            machine.put_toolkit(f"{home}/cuda")
            machine.folder("/mnt/c/Users/Public/bin")
            machine.environment.update(
                PATH=f"/usr/bin:{home}/AppData/Local/bin:/mnt/c/Users/Public/bin",
                LD_LIBRARY_PATH=f"{home}/cuda",
                CUDA_PATH=r"C:\Users\Winnie\cuda",
            )
            snapshot = self.save(machine, "--need", "cudart")
            self.assert_hidden(snapshot.lower(), "brandt", "/jo", "winnie")
            self.assertIn("/Users/Public/bin", snapshot)
            self.assertEqual(
                self.replay().library("cudart")["path"],
                f"{Path(home).parent}/USER/cuda/libcudart.so.12",
            )

    def test_a_home_that_is_a_link(self):
        machine = self.machine_of("alice")
        machine.folder("/nfs")
        machine.at("/home/alice").rename(machine.at("/nfs/asmith"))
        machine.link("/home/alice", "/nfs/asmith")
        self.assert_hidden(self.save(machine), "alice", "asmith")
        self.assertEqual(self.replay().codes, [])

    def test_a_name_that_is_part_of_a_library_does_not_change_the_verdict(self):
        for name in ("ops", "graph", "nvidia"):
            with self.subTest(name):
                self.save(self.machine_of(name), "--gpus", "1")
                self.assertEqual(self.replay().codes, [])

    def test_uuids_still_select_their_gpus(self):
        machine = self.working_machine()
        machine.put_gpus(count=2, uuids=UUIDS)
        for visible, codes in (
            (UUIDS[1], []),
            (UUIDS[0][:12], []),
            ("GPU-5f99", ["devices-hidden"]),
            (UUIDS[1].upper(), ["devices-hidden"]),
            (UUIDS[1].lower(), ["devices-hidden"]),
        ):
            machine.environment["CUDA_VISIBLE_DEVICES"] = visible
            snapshot = self.save(machine, "--gpus", "1").lower()
            self.assert_hidden(snapshot, "5f3c9a1e", "c1d2e3f4a5b6", "5f4d27c8", "6e0f1b2d9a47")
            self.assertEqual(machine.check("--gpus", "1").codes, codes)
            self.assertEqual(self.replay().codes, codes)

    def test_other_variables(self):
        machine = self.machine_of("alice")
        machine.put_toolkit("/srv/kit")
        machine.environment.update(
            API_TOKEN="hunter2",
            CUDA_LICENSE_KEY="hunter3",
            BUILD_SETTINGS="password=hunter4:/srv/kit",
            SLURM_JOB_ID="987654",
        )
        self.assert_hidden(self.save(machine), "hunter", "API_TOKEN", "LICENSE", "987654")

    def test_other_files_folders_and_packages(self):
        machine = self.machine_of("alice")
        site = machine.put_conda("/home/alice/miniconda3/envs/ml")
        for folder in ("taxes", "work/merger/.venv", "miniconda3/envs/stealth/conda-meta"):
            machine.folder(f"/home/alice/{folder}")
        machine.folder("/home/robert/lib")
        machine.write("/home/alice/cudnn/lib/diary.txt")
        machine.put("/home/alice/cudnn/lib", "libpatent.so")
        machine.write(f"{site}/inhouse/__init__.py")
        machine.record_wheel("inhouse", "1.0", "inhouse")
        machine.write("/etc/group", "root:x:0:robert\npayroll:x:77:\n")
        secrets = ("taxes", "merger", "stealth", "robert", "diary", "patent", "inhouse", "payroll")
        self.assert_hidden(self.save(machine, "--need", "cudnn,nccl", "--gpus", "1"), *secrets)

    def test_a_link_that_no_search_follows(self):
        machine = self.machine_of("alice")
        machine.link("/home/alice/merger", "/scratch/alice")
        self.assert_hidden(self.save(machine), "merger")

    def test_the_text_of_a_file_that_is_no_library(self):
        machine = self.machine().put_cuda()
        machine.write(f"{TOOLKIT}/libcudnn.so.9", "TOKEN=hunter2\n" * 20)
        self.assert_hidden(self.save(machine), "hunter2")
        self.assertEqual(self.replay().codes, ["file-corrupt"])


class Reading(SnapshotTest):
    def test_it_survives_editors_and_pipes(self):
        good = KEPT.read_bytes()
        indented = json.dumps(json.loads(good), indent=4).encode()
        expected = check("--from", KEPT)
        for variant in (b"\xef\xbb\xbf" + good, indented.replace(b"\n", b"\r\n"), b"\n" + indented):
            self.assertEqual(check("--from", "-", input=variant), expected)

    def test_a_field_of_a_later_release_is_passed_over(self):
        snapshot = json.loads(KEPT.read_text())
        for part in (snapshot, snapshot["machine"], snapshot["machine"]["files"]["/etc"]):
            part["added_later"] = {"a": 1}
        self.assertEqual(check("--from", "-", input=json.dumps(snapshot)), check("--from", KEPT))

    def assert_refused(self, reason):
        for arguments in (["--from", self.file], ["compare", KEPT, self.file]):
            ran = run_check(*arguments)
            self.assertEqual(ran.exit_code, 2)
            self.assertIn(f"{self.file} {reason}", ran.errors)

    def test_each_refusal_has_its_reason(self):
        good = KEPT.read_text()
        newer = json.dumps({**json.loads(good), "cuload_snapshot": 2})
        for contents, reason in (
            (newer, "has format 2, and this run_check reads up to format 1"),
            (good[:30], "is cut short"),
            (good[: len(good) // 2], "is cut short"),
            (good.rstrip()[:-1], "is cut short"),
            (good.rstrip()[:-1] + ",}\n", "is damaged at byte"),
            (good[: len(good) // 2] + "\n", "is cut short"),
            (f"```json\n{good}```\n", "has other text before its JSON"),
            (good + good, "is damaged at byte"),
            ('{"cuload_snapshot": 1}', "is damaged"),
            ("", "is empty"),
            ("<html>Not found</html>", "is not a snapshot"),
            ('{"name": "x"}', "is not a snapshot"),
            ("[" * 100000, "is not a snapshot"),
            (check("--from", KEPT).output, "is a report, not a snapshot"),
            (good.encode("utf-16"), "is in UTF-16"),
        ):
            with self.subTest(reason):
                self.file.write_bytes(contents.encode() if isinstance(contents, str) else contents)
                self.assert_refused(reason)

    def test_one_that_is_too_large_is_refused(self):
        with self.file.open("wb") as file:
            file.truncate(1 << 30)
        self.assert_refused("is larger than 16 MB")


class FormatOne(SnapshotTest):
    """Users' snapshots outlive releases, so the kept file is never taken again."""

    def test_the_report(self):
        ran = check("--from", KEPT)
        report = ran.json
        self.assertEqual((ran.exit_code, report["status"], report["level"]), (1, "fail", "files"))
        self.assertEqual((report["target"], report["cuda"]), ("PyTorch 2.5.1", "12.4"))
        self.assertEqual(
            [report["driver"][field] for field in ("version", "cuda", "path", "health")],
            ["550.54.14", "12.4", "/usr/lib/x86_64-linux-gnu/libcuda.so.1", "ok"],
        )
        self.assertEqual(
            [each["name"] for each in report["devices"]], ["NVIDIA A100-SXM4-80GB"] * 2
        )
        self.assertEqual(
            {each["name"]: (each["version"], each["found_via"]) for each in report["libraries"]},
            {
                "cudart": ("12.4.1", "RUNPATH"),
                "cublas": ("12.4.1", "RUNPATH"),
                "cudnn": ("9.0.0", "LD_LIBRARY_PATH"),
            },
        )
        self.assertTrue(ran.library("cublas")["path"].startswith("/home/USER/venv/lib/python3.11/"))
        (finding,) = ran.findings
        self.assertEqual(
            [finding[field] for field in ("code", "severity", "library", "framework")],
            ["shadowed-by-other-copy", "error", "cudnn", "torch"],
        )
        self.assertIn("9.0.0, but 9.1 or newer", finding["summary"])
        self.assertEqual(finding["fixes"][0]["command"], "unset LD_LIBRARY_PATH")

    def test_other_questions(self):
        for arguments, codes in (
            ([], []),
            (["--gpus", "3"], ["too-few-gpus"]),
            (["--assume-gpu", "H100"], []),
            (["--assume-gpu", "B200", "--assume-driver", "580"], ["gpu-unsupported"]),
            (["--need", "cublas", "--loader", "system"], ["library-not-on-search-path"]),
        ):
            ran = check("--from", KEPT, "--env", "LD_LIBRARY_PATH=", *arguments)
            self.assertEqual(ran.codes, codes, arguments)

    def test_compare(self):
        self.save(self.working_machine(), "--gpus", "1")
        odd = run_check("compare", self.file, KEPT, "--format", "json").json["groups"][1]
        values = {each["topic"]: each["value"] for each in odd["differences"]}
        self.assertEqual(next(iter(values)), "error [shadowed-by-other-copy]")
        self.assertEqual((values["driver"], values["GPUs"]), ("550.54.14", "2"))
        self.assertEqual(values["wheel nvidia-cudnn-cu12"], "9.1.0.70")
