"""Runs `run_check fix` for this interpreter's environment."""

from __future__ import annotations

import json
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Iterable, Literal

from ._check import _EXIT_MISUSE, _arguments, _print, _run_for_json
from ._command import PROGRAM
from ._errors import Error
from ._report import Report


def fix(
    target: str | os.PathLike[str] | None = None,
    *,
    yes: bool = False,
    dry_run: bool = False,
    undo: bool = False,
    need: str | Iterable[str] = (),
    cuda: int | str | None = None,
    gpus: int | None = None,
    level: Literal["files", "load", "compute"] | None = None,
    python: str | os.PathLike[str] | None = None,
    timeout: float | None = None,
    options: Iterable[str] = (),
) -> Report:
    """Cures what `run_check` finds, and returns the report of the check afterwards.

    It shows its plan and asks, unless `yes`. `dry_run` only shows it, and `undo` puts back what
    the last fix changed. The other arguments are those of `run_check`. What this process has
    imported already stays as it is, so start Python again after a cure.
    """
    if dry_run and undo:
        raise ValueError("dry_run and undo exclude each other")
    arguments = _arguments(target, need, cuda, gpus, level, python, timeout, options)
    if dry_run or not (yes or undo):
        report = Report(*_run_for_json([*arguments, "fix", "--dry-run"]))
        _print(report.text)
        has_plan = any(each.automatic for finding in report.findings for each in finding.fixes)
        if dry_run or not has_plan or not _agrees("Go ahead, and also cure what that uncovers?"):
            return report
    if undo:
        if (yes or _agrees("Put back what the last fix changed?")) and (
            _run_showing([*arguments, "fix", "--undo", "--yes"])[0] != 0
        ):
            raise Error("The last fix could not be put back; the lines above say why.")
        return Report(*_run_for_json(arguments))

    with tempfile.TemporaryDirectory(prefix="cuload-") as folder:
        output = Path(folder, "report.json")
        status, text = _run_showing([*arguments, "fix", "--yes", "-o", str(output)])
        if output.exists():
            return Report(json.loads(output.read_bytes()), text)
    if status == _EXIT_MISUSE:
        raise ValueError(text.strip())
    raise Error(f"run_check ended with status {status} and no report.")


def _agrees(question: str) -> bool:
    try:
        return input(f"{question} [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        raise ValueError("There is nobody to ask. Pass yes=True, or dry_run=True.") from None


def _run_showing(arguments: list[str]) -> tuple[int, str]:
    """Passes on the progress line by line, since a notebook shows no child's own output."""
    lines: list[str] = []
    with subprocess.Popen(
        [PROGRAM, *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as child:
        try:
            for line in child.stdout or ():
                lines.append(line)
                _print(line)
        except KeyboardInterrupt:
            # It needs a moment to put everything back. Windows has told it already.
            if sys.platform != "win32":
                child.send_signal(signal.SIGINT)
            _print(child.communicate()[0])
            raise
    return child.returncode, "".join(lines)
