"""Runs run_check in a child process, so that NVIDIA's code cannot crash the interpreter."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path
from typing import Any, Iterable, Literal

from ._command import PROGRAM, for_this_python
from ._errors import Error
from ._report import Report
from ._versions import version_text

_EXIT_MISUSE = 2


def run_check(
    target: str | os.PathLike[str] | None = None,
    *,
    need: str | Iterable[str] = (),
    cuda: int | str | None = None,
    gpus: int | None = None,
    level: Literal["files", "load", "compute"] | None = None,
    python: str | os.PathLike[str] | None = None,
    timeout: float | None = None,
    options: Iterable[str] = (),
    quiet: bool = False,
) -> Report:
    """Checks this machine for this interpreter's environment; prints and returns the report.

    `target` is the command's --for: a package's name, or the path of a file or a folder. The
    others are the options of the same names, and `options` takes any further arguments. A broken
    machine is a report and not an exception; a wrong argument raises ValueError.
    """
    arguments = _arguments(target, need, cuda, gpus, level, python, timeout, options)
    report = Report(*_run_for_json(arguments))
    if not quiet:
        _print(report.text)
    if _loader_path_changed():
        warnings.warn(
            "LD_LIBRARY_PATH was changed after Python started. The report judges the new value, "
            "which the system's loader uses only in new processes. To load a library into this "
            "one, call cuload.preload().",
            RuntimeWarning,
            stacklevel=2,
        )
    return report


def _arguments(
    target: str | os.PathLike[str] | None,
    need: str | Iterable[str],
    cuda: int | str | None,
    gpus: int | None,
    level: str | None,
    python: str | os.PathLike[str] | None,
    timeout: float | None,
    options: Iterable[str],
) -> list[str]:
    if isinstance(options, str):
        raise TypeError(f"options must be a list of arguments, not the string {options!r}")
    values = {
        # A path object drops the "./" that tells a file from a framework.
        "for": os.path.abspath(target) if isinstance(target, os.PathLike) else target,
        "need": (need if isinstance(need, str) else ",".join(need)) or None,
        "cuda": None if cuda is None else version_text(cuda),
        "gpus": gpus,
        "level": level,
        "python": None if python is None else os.fspath(python),
        "timeout": timeout,
    }
    arguments: list[str] = []
    for name, value in values.items():
        if value is not None:
            arguments += [f"--{name}", str(value)]
    return for_this_python([*arguments, *options])


def _run_for_json(arguments: list[str], given: bytes = b"") -> tuple[dict[str, Any], str]:
    """Returns the program's JSON and its text. `given` is its standard input."""
    with tempfile.TemporaryDirectory(prefix="cuload-") as folder:
        output = Path(folder, "report.json")
        child = subprocess.run(
            [PROGRAM, "--format", "json", "-o", str(output), *arguments],
            input=given,
            capture_output=True,
        )
        written = output.read_bytes() if output.exists() else b""
    text, errors = (
        stream.decode("utf-8", "replace").replace("\r\n", "\n")
        for stream in (child.stdout, child.stderr)
    )
    if written:
        print(errors, end="", file=sys.stderr)
        return json.loads(written), text
    if child.returncode == _EXIT_MISUSE:
        raise ValueError(errors.strip())
    raise Error(f"run_check ended with status {child.returncode} and no report. {errors}")


def _print(text: str) -> None:
    # A stream in a legacy encoding has no ✓.
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    print(text.encode(encoding, "replace").decode(encoding), end="", flush=True)


def _loader_path_changed() -> bool:
    try:
        at_start = Path("/proc/self/environ").read_bytes().split(b"\0")
    except OSError:
        return False
    now = os.environ.get("LD_LIBRARY_PATH", "")
    return bool(now) and os.fsencode(f"LD_LIBRARY_PATH={now}") not in at_start
