"""Reads from PyTorch's repository, at a release's tag, which builds its own index has."""

from __future__ import annotations

import ast
import re
import subprocess
from pathlib import Path

from builds import first, python_range
from pypi import ARM, LINUX, WINDOWS, download
from tables import Row

INDEX = "https://download.pytorch.org/whl/cu"
REPOSITORY = "https://raw.githubusercontent.com/pytorch/pytorch"

# The binary build matrix is a program. These are what it writes, so nothing has to be run.
WORKFLOWS = {
    LINUX: "linux-binary-manywheel",
    ARM: "linux-aarch64-binary-manywheel",
    WINDOWS: "windows-binary-wheel",
}
JOB = re.compile(r"\b(?:many)?wheel-py3_(\d+)-cuda(?:-aarch64-)?(\d+)_(\d+)\b")


def read_at(checkout: Path | None, tag: str, path: str) -> str:
    """Gives nothing where the tag or the file is absent."""
    if checkout is not None:
        command = ["git", "-C", str(checkout), "show", f"{tag}:{path}"]
        return subprocess.run(command, capture_output=True, check=False).stdout.decode()
    try:
        return download(f"{REPOSITORY}/{tag}/{path}").decode()
    except FileNotFoundError:
        return ""


def cubins(module: str, cuda: str, platform: str) -> str:
    """From torch/cuda/__init__.py, which has them for each CPU from release 2.13 on."""
    table = first(r"^PYTORCH_RELEASES_CODE_CC\b.*= (\{[\s\S]*?^\})", module)
    by_cpu = ast.literal_eval(table or "{}").get(cuda)
    gpus = by_cpu.get(platform.partition("-")[2], []) if isinstance(by_cpu, dict) else []
    return " ".join(map(str, sorted(gpus)))


def index_row(release: str, platform: str, cuda: str, cudnn: str) -> Row:
    digits = cuda.replace(".", "")
    # A wheel for Windows carries a cuDNN of its own, whose minor may differ from the pin for Linux.
    pins = platform != WINDOWS
    return {
        "framework": "torch",
        "platform": platform,
        "package": "torch",
        "version": f"{release}+cu{digits}",
        "release": release,
        "cuda": cuda,
        "cudnn": cudnn if pins else cudnn.partition(".")[0],
        "index": INDEX + digits,
        "brings_libraries": "yes",
        "pins_cudnn": "yes" if pins else "",
    }


def index_rows(checkout: Path | None, release: str) -> list[Row]:
    tag = f"v{release}"
    matrix = read_at(checkout, tag, ".github/scripts/generate_binary_build_matrix.py")
    module = read_at(checkout, tag, "torch/cuda/__init__.py")
    rows = []
    for platform, workflow in WORKFLOWS.items():
        jobs = read_at(checkout, tag, f".github/workflows/generated-{workflow}-nightly.yml")
        pythons: dict[str, list[int]] = {}
        for python, major, minor in JOB.findall(jobs):
            pythons.setdefault(f"{major}.{minor}", []).append(int(python))
        for cuda, minors in pythons.items():
            pins = first(rf'^    "{re.escape(cuda)}": \(\n([\s\S]*?)^    \)', matrix)
            row = index_row(release, platform, cuda, first(r"nvidia-cudnn-cu\d+==(\d+\.\d+)", pins))
            gpus = cubins(module, cuda, platform)
            rows.append({**row, **python_range(minors), "architectures": gpus})
    return rows
