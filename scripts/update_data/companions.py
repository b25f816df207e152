"""Finds the release of each package that goes with each release of PyTorch."""

from __future__ import annotations

import datetime
import re
from concurrent.futures import Executor

from builds import METADATA, first
from pypi import LINUX, Index, Wheel, numbers
from tables import Row

# The first release that goes with PyTorch 2, and whether PyTorch's index has it as VERSION+cuXYZ.
# The index has xformers for each CUDA too, but mostly under its plain version.
PACKAGES = {
    "torchvision": ("0.15", True),
    "torchaudio": ("2.0", True),
    "torchcodec": ("0.1", True),
    "xformers": ("0.0.17", False),
}


def requirement(package: str, metadata: str) -> str:
    return first(rf"^Requires-Dist: {package} ?\(?([=>~]=[\d.]+)", metadata)


def admits(need: str, version: str) -> bool:
    if not need:
        return False
    wanted, have = numbers(need[2:].rstrip(".*")), numbers(version)
    if need.startswith("~=") or need.endswith("*"):
        return have >= wanted and have[:2] == wanted[:2]
    return have >= wanted if need.startswith(">=") else have == wanted


def need_of_torch(index: Index, package: str, wheel: Wheel) -> str:
    (metadata,) = index.read(wheel, METADATA)
    if need := requirement("torch", metadata):
        return need
    if package == "torchaudio":  # It has the number of the first PyTorch that it runs on.
        return f">={wheel.version}"
    # torchcodec has a table in its description, which may be a release behind.
    *_, newest = index.releases(package, LINUX).values()
    (metadata,) = index.read(newest[-1], METADATA)
    series = re.escape(".".join(wheel.version.split(".")[:2]))
    need = first(rf"^\| `{series}` +\| `([>=\d.]+)`", metadata)
    need = need or first(r"^\| `[\d.]+` +\| `(>=[\d.]+)`", metadata)
    return need if need[:1] in ("", ">") else f"=={need}.*"


def best(fitting: dict[str, tuple[str, datetime.date]], until: datetime.date) -> str:
    """Prefers one that was made for this PyTorch, since it was built for the same CUDAs."""
    pinned = [version for version, (need, _) in fitting.items() if not need.startswith(">=")]
    of_its_time = [version for version, (_, day) in fitting.items() if day < until]
    return (pinned or of_its_time or [next(iter(fitting))])[-1]


def companion_rows(index: Index, pool: Executor) -> list[Row]:
    torches = [wheels[-1] for wheels in index.releases("torch", LINUX, "2.0").values()]
    # A package's release for the next PyTorch may come out a little before it.
    ends = [torch.day - datetime.timedelta(days=3) for torch in torches[1:]] + [datetime.date.max]
    found: list[tuple[str, str, str, bool]] = []
    for package, (since, per_cuda) in PACKAGES.items():
        wheels = [each[-1] for each in index.releases(package, LINUX, since).values()]
        needs = list(
            pool.map(need_of_torch, [index] * len(wheels), [package] * len(wheels), wheels)
        )
        for torch, end in zip(torches, ends):
            fitting = {
                wheel.version: (need, wheel.day)
                for wheel, need in zip(wheels, needs)
                if admits(need, torch.version)
            }
            if fitting:
                found.append((package, torch.version, best(fitting, end), per_cuda))
    for torch in torches:
        need = requirement("triton", index.read(torch, METADATA)[0])
        tritons = [version for version in index.releases("triton", LINUX) if admits(need, version)]
        found += [("triton", torch.version, version, False) for version in tritons[-1:]]
    found.sort(key=lambda each: numbers(each[1]), reverse=True)
    found.sort(key=lambda each: each[0])
    return [
        {
            "framework": "torch",
            "framework_release": release,
            "package": package,
            "version": version,
            "has_build_per_cuda": "yes" if per_cuda else "no",
        }
        for package, release, version, per_cuda in found
    ]
