"""The man page and completions under CULOAD_TEST_PREFIX, in real groff, bash, zsh and fish."""

import os
import re
import subprocess
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
PREFIX = Path(os.environ["CULOAD_TEST_PREFIX"])
SHARE = PREFIX / "share"
ENVIRONMENT = {"PATH": f"{PREFIX}/bin:{os.environ['PATH']}", "HOME": str(PREFIX.parent)}


def output(*command):
    ran = subprocess.run(
        command, cwd=PREFIX, env=ENVIRONMENT, capture_output=True, text=True, timeout=120
    )
    assert ran.stderr == "", ran.stderr
    return ran.stdout


def in_bash(line):
    script = """source "$0"; compopt() { :; }; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _run_check run_check "${@: -1}" "${@: -2:1}"; printf '%s\\n' "${COMPREPLY[@]}" """
    file = SHARE / "bash-completion/completions/run_check"
    return output("bash", "-c", script, file, *line.split(" ")).split()


def in_zsh(line):
    return output("zsh", "-f", HERE / "complete.zsh", SHARE / "zsh/site-functions", line).split()


def in_fish(line):
    file = SHARE / "fish/vendor_completions.d/run_check.fish"
    offered = output("fish", "-c", "source $argv[1]; complete -C $argv[2]", file, line)
    return [each.split("\t")[0] for each in offered.splitlines()]


def options_of(*command):
    options = output("run_check", *command, "--help").partition("\nOptions:")[2].split("\n\n")[0]
    return set(re.findall(r"^  (?:-\w,)?(--[\w-]+)", options, re.MULTILINE))


COMMANDS = re.findall(
    r"^  (\w+)",
    output("run_check", "--help").partition("Subcommands:")[2].split("\n\n")[0],
    re.MULTILINE,
)
CODES = re.findall(r"^\S+$", output("run_check", "explain"), re.MULTILINE)


class Manual(unittest.TestCase):
    def expect(self, line, words, absent=()):
        self.assertTrue(words)
        for shell in in_bash, in_zsh, in_fish:
            with self.subTest(shell=shell.__name__, line=line):
                offered = {word.rstrip("/=") for word in shell(line)}
                self.assertEqual(set(words) - offered, set())
                self.assertEqual(set(absent) & offered, set())

    def test_the_man_page_is_valid_and_has_everything(self):
        page = output("groff", "-man", "-ww", "-Tascii", "-P-cbou", SHARE / "man/man1/run_check.1")
        for command in COMMANDS:
            self.assertIn(f"run_check {command} ", page)
        words = {*CODES, *options_of(), *(o for each in COMMANDS for o in options_of(each))}
        self.assertEqual(words - set(page.split()), set())
        self.assertIn("EXIT STATUS", page)

    def test_commands_and_their_options(self):
        self.expect("run_check ", COMMANDS, absent=["share"])
        self.expect("run_check --gpus 0 ", COMMANDS)
        self.expect("run_check --", options_of(), absent=["--markdown"])
        for command in COMMANDS:
            self.expect(f"run_check {command} --", options_of() | options_of(command))

    def test_values(self):
        self.expect("run_check --level ", ["files", "load", "compute"], absent=["why", "share"])
        self.expect("run_check env --shell ", ["bash", "zsh", "fish"])
        self.expect("run_check --need cu", ["cudart", "cudnn"], absent=["nccl"])
        self.expect("run_check --for ", ["paddle", "share"])
        self.expect("run_check why ", ["cudnn", "nccl"], absent=["env"])
        self.expect("run_check explain ", CODES)
        self.expect("run_check explain --log ", ["share"], absent=CODES)
        self.expect("run_check advise ", ["paddle", "torch"])
        self.expect("run_check compare ", ["share"])
        self.expect("run_check exec -- run_che", ["run_check"])
