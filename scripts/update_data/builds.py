"""Reads from each framework's wheels on PyPI what they were built for.

A reader gives only the cells that the wheel states. It gives no row for a build without CUDA.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Callable

from pypi import ARM, LINUX, WINDOWS, Index, Wheel, numbers
from tables import Row

METADATA = r"[^/]*\.dist-info/METADATA"


def first(pattern: str, text: str) -> str:
    found = re.search(pattern, text, re.MULTILINE)
    return found[1] if found else ""


def required(package: str, metadata: str) -> str:
    """The major and minor that a wheel pins one of NVIDIA's packages to, or needs at least."""
    return first(
        rf"^Requires-Dist: nvidia.{package}(?:.cu\d+)?\b[^;\n]*?[=>~]=(\d+\.\d+)", metadata
    )


def yes_if(condition: object) -> str:
    return "yes" if condition else ""


def from_requirements(metadata: str) -> Row:
    cudnn = required("cudnn", metadata)
    return {
        "cudnn": cudnn,
        "brings_libraries": yes_if(cudnn),
        "pins_cudnn": yes_if(first(r"^Requires-Dist: nvidia.cudnn\S* ?\(?(==)", metadata)),
    }


def pythons_of(wheels: list[Wheel]) -> list[int]:
    return sorted({int(wheel.python_tag[3:]) for wheel in wheels if wheel.python_tag[:3] == "cp3"})


def python_range(minors: list[int]) -> Row:
    return {"oldest_python": str(min(minors)), "newest_python": str(max(minors))}


def read_torch(index: Index, wheels: list[Wheel]) -> list[Row]:
    metadata, version, config = index.read(
        wheels[-1], METADATA, "torch/version.py", "torch/include/ATen/cuda/CUDAConfig.h"
    )
    cuda = first(r"^cuda\b.*= '(.+)'", version)
    ptx = re.findall(r"code=compute_(\w+)", config)
    cubins = [each + "+" * (each in ptx) for each in re.findall(r"code=sm_(\w+)", config)]
    row = {**from_requirements(metadata), "cuda": cuda, "architectures": " ".join(cubins)}
    return [row] if cuda else []


def read_paddle(index: Index, wheels: list[Wheel]) -> list[Row]:
    (version,) = index.read(wheels[-1], r"paddle/version(/__init__)?\.py")
    return [{key: first(rf"^{key}_version *= '(\d+\.\d+)", version) for key in ("cuda", "cudnn")}]


def read_tensorflow(index: Index, wheels: list[Wheel]) -> list[Row]:
    metadata, info = index.read(wheels[-1], METADATA, "tensorflow/python/platform/build_info.py")
    if not re.search(r"'is_cuda_build'\W+True", info):
        return []
    # Windows has the suffixes of the DLLs: 64_112 for CUDA 11.2, and 64_8 for cuDNN 8.
    info = re.sub(r"'64_(\d\d)(\d)'", r"'\1.\2'", info).replace("'64_", "'")
    code = re.findall(r"'(sm|compute)_(\d\w*)'", info)
    alone = {
        "cuda": first(r"'cuda_version'\W+(\d+\.\d+)", info) or required("cuda.runtime", metadata),
        "cudnn": required("cudnn", metadata) or first(r"'cudnn_version'\W+(\d+)", info),
        "architectures": " ".join(gpu + "+" * (kind == "compute") for kind, gpu in code),
    }
    if not required("cudnn", metadata):
        return [alone]
    with_extra = {**alone, **from_requirements(metadata), "extras": "and-cuda"}
    tensorrt = first(r"^Requires-Dist: tensorrt \(?==([\w.]+)", metadata)
    if not tensorrt:
        return [with_extra]
    # The extra cannot be installed for a Python that its TensorRT has no wheel for.
    served = pythons_of(index.releases("tensorrt", LINUX).get(tensorrt, []))
    parts = [
        (with_extra, [minor for minor in pythons_of(wheels) if minor in served]),
        (alone, [minor for minor in pythons_of(wheels) if minor not in served]),
    ]
    return [{**row, **python_range(minors)} for row, minors in parts if minors]


def read_jax(index: Index, wheels: list[Wheel]) -> list[Row]:
    if wheels[-1].version not in index.releases("jax", LINUX):
        return []
    (metadata,) = index.read(wheels[-1], METADATA)
    cuda = required("cuda.runtime", metadata)
    extras = "cuda" + cuda.partition(".")[0]
    return [{**from_requirements(metadata), "package": "jax", "extras": extras, "cuda": cuda}]


def read_onnxruntime(index: Index, wheels: list[Wheel]) -> list[Row]:
    metadata, info = index.read(wheels[-1], METADATA, "onnxruntime/capi/build_and_package_info.py")
    row = from_requirements(metadata)
    row["extras"] = "cuda,cudnn" if row["cudnn"] else ""
    row["cudnn"] = row["cudnn"].partition(".")[0]  # ~=9.0 says only the major.
    return [{**row, "cuda": first(r"^cuda_version = '(.+)'", info)}]


def read_ctranslate2(index: Index, wheels: list[Wheel]) -> list[Row]:
    """A build that uses cuDNN carries its main file."""
    (record,) = index.read(wheels[-1], r"[^/]*\.dist-info/RECORD")
    return [{"cudnn": first(r"cudnn(?:64_|-\w+\.so\.)(\d+)", record)}]


@dataclass(frozen=True)
class Source:
    framework: str
    package: str
    since: dict[str, str]  # The first release to list, for each platform that has GPU builds.
    read: Callable[[Index, list[Wheel]], list[Row]]

    def rows(self, index: Index, platform: str, wheels: list[Wheel]) -> list[Row]:
        version = wheels[0].version
        known = {
            "framework": self.framework,
            "platform": platform,
            "package": self.package,
            "version": version,
            "release": version.partition(".post")[0],
            **python_range(pythons_of(wheels)),
        }
        return [{**known, **row} for row in self.read(index, wheels)]


SOURCES = [
    Source("paddle", "paddlepaddle-gpu", {LINUX: "2.0", WINDOWS: "2.0"}, read_paddle),
    Source("torch", "torch", {LINUX: "2.0", ARM: "2.11"}, read_torch),
    Source("tensorflow", "tensorflow", {LINUX: "2.3", WINDOWS: "2.3"}, read_tensorflow),
    Source("jax", "jax-cuda12-plugin", {LINUX: "0.4.30", ARM: "0.4.30"}, read_jax),
    Source("jax", "jax-cuda13-plugin", {LINUX: "0", ARM: "0"}, read_jax),
    Source(
        "onnxruntime",
        "onnxruntime-gpu",
        {LINUX: "1.14", ARM: "0", WINDOWS: "1.14"},
        read_onnxruntime,
    ),
    Source("ctranslate2", "ctranslate2", {LINUX: "3.24", WINDOWS: "3.24"}, read_ctranslate2),
]


def complete(row: Row, known: list[Row]) -> Row:
    """Fills what a wheel does not state from the table's row for it, or for the release before."""
    line = ("framework", "platform", "index")
    major = row["cuda"].partition(".")[0]
    earlier = [
        each
        for each in known
        if all(each[name] == row[name] for name in line)
        and major in ("", each["cuda"].partition(".")[0])
        and numbers(each["version"]) <= numbers(row["version"])
    ]
    old = max(earlier, key=lambda each: numbers(each["version"]), default=None)
    if old is None:
        return row
    is_same_series = numbers(old["version"])[:2] == numbers(row["version"])[:2]
    filled = dict(row)
    for name in ("cuda", "cudnn"):
        if is_same_series and old[name].startswith(f"{row[name]}."):
            filled[name] = old[name]
    if is_same_series and not row["architectures"]:
        filled["architectures"] = old["architectures"]
    if not row["cuda"]:
        filled["cuda"] = old["cuda"]
        if old["version"] == row["version"] and not row["cudnn"]:
            filled["cudnn"] = old["cudnn"]
    if filled != row and old["version"] != row["version"]:
        taken = ", ".join(name for name in row if filled[name] != row[name])
        build = f"{row['package']} {row['version']} on {row['platform']}"
        print(f"check {build}: {taken} taken from {old['version']}")
    return filled


def in_order(rows: list[Row], platforms: tuple[str, ...]) -> list[Row]:
    """By framework and platform, then the newest release and the newest CUDA first, then PyPI."""
    frameworks = [source.framework for source in SOURCES]
    rows = sorted(rows, key=lambda row: (row["index"], -int(row["oldest_python"])))
    rows.sort(
        key=lambda row: (numbers(row["release"]), numbers(row["cuda"]), numbers(row["version"])),
        reverse=True,
    )
    rows.sort(
        key=lambda row: (frameworks.index(row["framework"]), platforms.index(row["platform"]))
    )
    return rows
