"""Virtual environments with real wheels, and a user's shell in one of them."""

import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

RUN_CHECK = os.environ["RUN_CHECK"]
FOLDER = Path(os.environ["CULOAD_FRAMEWORK_ENVS"])

# What would lead a framework, or run_check, to libraries or packages outside the environment.
LEADS_ELSEWHERE = re.compile(r"LD_.*|PYTHON.*|CONDA.*|CUDA.*|CUDNN.*|CULOAD_.*|FLAGS_.*")
PRINT_MAPS = "\nprint(open('/proc/self/maps').read())"


@dataclass
class Script:
    """What a Python script did."""

    succeeded: bool
    printed: list
    errors: str
    mapped: set


class Environment:
    """An activated venv. It is kept between runs, so that its framework is downloaded once."""

    def __init__(self, name, *requirements):
        self.prefix = FOLDER / name
        self.python = str(self.prefix / "bin/python")
        if not os.path.exists(self.python):
            subprocess.run([sys.executable, "-m", "venv", self.prefix], check=True)
        cache = FOLDER / f"{name}-cache"
        shutil.rmtree(cache, ignore_errors=True)
        self.variables = {
            **{key: text for key, text in os.environ.items() if not LEADS_ELSEWHERE.fullmatch(key)},
            "VIRTUAL_ENV": str(self.prefix),
            "PATH": f"{self.prefix}/bin:{os.environ['PATH']}",
            "XDG_CACHE_HOME": str(cache),
            "PIP_NO_CACHE_DIR": "1",
            "PIP_NO_COMPILE": "1",
            "PYTHONDONTWRITEBYTECODE": "1",
            "SHELL": "/bin/bash",
        }
        self.pip("install", *requirements)

    def run(self, *command, stdin=""):
        return subprocess.run(
            command,
            env=self.variables,
            cwd=FOLDER,
            input=stdin,
            capture_output=True,
            text=True,
            errors="replace",
        )

    def output_of(self, *command):
        done = self.run(*command)
        if done.returncode != 0:
            raise AssertionError(f"{command} failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    def pip(self, *arguments):
        return self.output_of(self.python, "-m", "pip", *arguments)

    def remove_nvidia_wheels(self):
        """Undoes the fixes of an earlier run."""
        names = [package["name"] for package in json.loads(self.pip("list", "--format=json"))]
        wheels = [name for name in names if name.startswith("nvidia")]
        if wheels:
            self.pip("uninstall", "-y", *wheels)

    def run_check(self, *arguments, stdin=""):
        done = self.run(RUN_CHECK, *arguments, "--gpus", "0", "--format", "json", stdin=stdin)
        if not done.stdout:
            raise AssertionError(f"run_check printed no report:\n{done.stderr}{stdin}")
        return json.loads(done.stdout)

    def apply_fixes(self, report):
        """Runs each finding's first command in one shell, and keeps what that shell exports."""
        commands = [
            finding["fixes"][0]["command"]
            for finding in report["findings"]
            if finding["severity"] != "note"
        ]
        lines = [f"{{ {command}; }} >&2 || exit" for command in commands]
        exported = self.output_of("bash", "-c", "\n".join([*lines, "env -0"]))
        self.variables = dict(entry.split("=", 1) for entry in exported.split("\0") if entry)

    def script(self, source):
        done = self.run(self.python, "-c", source + PRINT_MAPS)
        mapped = re.findall(r"^[0-9a-f]+-[0-9a-f]+ .*? (/.*)$", done.stdout, re.MULTILINE)
        return Script(done.returncode == 0, done.stdout.splitlines(), done.stderr, set(mapped))
