"""run_check compare."""

import json

from machines import TOOLKIT, MachineTest, run_check


class Fleets(MachineTest):
    def setUp(self):
        super().setUp()
        self.nodes = self.scratch / "nodes"
        self.nodes.mkdir()
        self.save(self.working_machine(gpus=2), "good")

    def save(self, machine, *names):
        snapshot = machine.run("snapshot", "--gpus", "2", "-o", "-").output
        for name in names:
            (self.nodes / f"{name}.json").write_text(snapshot)

    def repeat(self, name, *others):
        for other in others:
            (self.nodes / f"{other}.json").write_bytes((self.nodes / f"{name}.json").read_bytes())

    def compare(self, *arguments):
        return run_check("compare", *arguments, cwd=self.nodes)

    def groups(self):
        groups = self.compare(".", "--format", "json").json["groups"]
        return [
            (group["status"], [name[2:-5] for name in group["snapshots"]], group["differences"])
            for group in groups
        ]

    def broken(self):
        machine = self.working_machine(gpus=2)
        machine.remove(f"{TOOLKIT}/libcudnn*")
        return machine

    def test_users_and_uuids_do_not_tell_nodes_apart(self):
        for name, digit in (("alice", "a"), ("bob", "b")):
            machine = self.working_machine(gpus=2)
            uuids = [f"GPU-{digit * 7}{index}-1234-1234-1234-123456789abc" for index in range(2)]
            machine.put_gpus(count=2, uuids=uuids)
            machine.put_venv(f"/home/{name}/venv")
            machine.environment.update(HOME=f"/home/{name}", CUDA_VISIBLE_DEVICES=",".join(uuids))
            self.save(machine, name)
        ran = self.compare("alice.json", "bob.json")
        self.assertEqual((ran.exit_code, ran.output), (0, "All 2 snapshots are alike (pass).\n"))

    def test_of_two_the_likeliest_cause_is_first(self):
        machine = self.broken()
        machine.put_gpus("580.65.06", 2)
        machine.put_driver("580.65.06")
        self.save(machine, "bad")
        ran = self.compare("bad.json", "good.json")
        self.assertEqual((ran.exit_code, ran), (1, self.compare("good.json", "bad.json")))
        lines = ran.output.splitlines()
        self.assertTrue(lines[0].startswith("good.json (pass) and bad.json (fail) differ."))
        self.assertEqual(
            [line.strip() for line in lines[2:] if not line.startswith("    ")],
            ["error [library-not-installed]", "cuDNN", "path of cuDNN", "driver", "kernel module"],
        )
        self.assertIn("  cuDNN\n    good.json: 9.10.2\n    bad.json:  (none)\n", ran.output)

    def test_many_are_grouped_and_those_that_fail_lead_the_outliers(self):
        self.repeat("good", "n1", "n2", "n3")
        self.save(self.working_machine("580.65.06", 2), "newer1", "newer2")
        self.save(self.working_machine(gpus=1), "short")
        usual, short, newer = self.groups()
        self.assertEqual(usual, ("pass", ["good", "n1", "n2", "n3"], []))
        self.assertEqual(short[:2], ("fail", ["short"]))
        self.assertEqual(short[2][0]["topic"], "error [too-few-gpus]")
        self.assertIn({"topic": "GPUs", "usual": "2", "value": "1"}, short[2])
        self.assertEqual(newer[:2], ("pass", ["newer1", "newer2"]))
        self.assertEqual([each["topic"] for each in newer[2]], ["driver", "kernel module"])

    def test_the_text_names_every_outlier_and_few_of_the_rest(self):
        self.repeat("good", *(f"n{index:03}" for index in range(200)))
        self.save(self.broken(), "x1", "x2", "x3", "x4")
        ran = self.compare(".", "-o", self.scratch / "fleet.json")
        self.assertEqual(ran.exit_code, 1)
        self.assertIn("has 201 of 205 snapshots (pass)", ran.output)
        self.assertIn("4 outliers (fail): ./x1.json, ./x2.json, ./x3.json, ./x4.json\n", ran.output)
        self.assertNotIn("n199", ran.output)
        saved = json.loads((self.scratch / "fleet.json").read_text())
        self.assertEqual([len(group["snapshots"]) for group in saved["groups"]], [201, 4])

    def test_a_gpu_that_computes_wrongly_stands_out(self):
        environment = self.stand_ins(self.scratch / "lib")
        for name, fault in (("a", ""), ("b", "cuLaunchKernel=wrong@1")):
            environment["STAND_IN"] = f"gpus=8.6,8.6 {fault}"
            run_check("snapshot", "-o", self.nodes / f"{name}.json", environment=environment)
        odd = self.compare("a.json", "b.json", "--format", "json").json["groups"][1]
        self.assertEqual([each["topic"] for each in odd["differences"]], ["error [wrong-result]"])

    def test_unreadable_members_are_named_and_the_rest_compared(self):
        self.save(self.broken(), "bad")
        (self.nodes / "cut.json").write_bytes((self.nodes / "good.json").read_bytes()[:-100])
        (self.nodes / "empty.json").touch()
        (self.nodes / "notes.txt").write_text("not a member")
        ran = self.compare(".", "gone.json", "--format", "json")
        self.assertEqual((ran.exit_code, len(ran.json["groups"])), (2, 2))
        reasons = [
            "./cut.json is cut short.",
            "./empty.json is empty.",
            "cannot read gone.json: No such file or directory",
        ]
        self.assertEqual(ran.json["unreadable"], reasons)
        self.assertEqual(ran.errors.splitlines(), [f"run_check: {each}" for each in reasons])

    def test_a_folder_with_no_snapshot_is_not_passed_over(self):
        self.repeat("good", "other")
        (self.nodes / "rack2").mkdir()
        ran = self.compare("good.json", "other.json", "rack2")
        self.assertEqual(ran.exit_code, 2)
        self.assertIn("rack2", ran.errors)

    def test_one_is_too_few(self):
        ran = self.compare(".")
        self.assertEqual((ran.exit_code, ran.output), (2, ""))
        self.assertIn("at least two", ran.errors)

    def test_names_and_values_cannot_drive_the_terminal(self):
        machine = self.working_machine(gpus=2)
        machine.environment["CUDA_HOME"] = "/opt/\x1b[2J"
        self.save(machine, "odd\n\x1b[2J\udcff")
        output = self.compare(".").output
        self.assertNotIn("\x1b", output)
        self.assertIn(r"odd\x0a\x1b[2J\xff.json: /opt/\x1b[2J", output)
        self.assertEqual(self.groups()[1][1], ["odd\n\x1b[2J\ufffd"])
