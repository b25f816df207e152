"""Snapshots that releases wrote, in a folder for each commit, beside the reports that they gave."""

import json
from pathlib import Path

from machines import MachineTest, check, run_check

KEPT = Path(__file__).parent / "snapshots"


class Replay(MachineTest):
    def assert_kept(self, old, new, where):
        """A report may gain fields. The wording of fixes and of what was left out may improve."""
        if isinstance(old, dict):
            for key in old.keys() - {"fixes", "not_checked"}:
                self.assert_kept(old[key], new[key], f"{where}.{key}")
        elif isinstance(old, list):
            self.assertEqual(len(old), len(new), where)
            for index, pair in enumerate(zip(old, new)):
                self.assert_kept(*pair, f"{where}[{index}]")
        else:
            self.assertEqual(old, new, where)

    def test_each_gives_the_report_that_it_gave(self):
        reports = sorted(KEPT.glob("*/*.report"))
        self.assertEqual(len(reports), 12)
        for report in reports:
            with self.subTest(report.relative_to(KEPT)):
                ran = check("--from", report.with_suffix(".json"))
                self.assert_kept(json.loads(report.read_text()), ran.json, "report")

    def test_they_can_be_compared(self):
        for release, groups in {"0aab9c8": 4, "e586120": 8}.items():
            ran = run_check("compare", KEPT / release, "--format", "json")
            self.assertEqual((ran.exit_code, len(ran.json["groups"])), (1, groups))

    def test_no_rule_misses_a_file_that_e586120_did_not_record(self):
        for snapshot in KEPT.glob("e586120/*.json"):
            with self.subTest(snapshot.stem):
                self.assertNotIn("has no record of", check("--from", snapshot).output)
