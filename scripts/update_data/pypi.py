"""Reads a package's files from a Python index, and single members of its wheels."""

from __future__ import annotations

import datetime
import hashlib
import io
import json
import re
import ssl
import urllib.parse
import urllib.request
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

LINUX, ARM, WINDOWS = PLATFORMS = ("linux-x86_64", "linux-aarch64", "windows-x86_64")
PLATFORM_TAGS = {LINUX: "linux.*x86_64|^any", ARM: "linux.*aarch64|^any", WINDOWS: "win_amd64|^any"}
FILE_NAME = re.compile(r"-(\d+(?:\.\d+)+(?:\.post\d+)?)(-|\.tar\.gz$|\.zip$)")

# Making a context reads every certificate, which takes longer than a request.
TLS = ssl.create_default_context()


def numbers(version: str) -> tuple[int, ...]:
    """Orders final releases and their .postN. A local part, such as +cu126, does not count."""
    release, _, post = version.partition("+")[0].partition(".post")
    return (*[*map(int, release.split(".")), 0, 0, 0][:4], int(post or -1))


def download(url: str, **headers: str) -> bytes:
    request = urllib.request.Request(url, headers=headers)
    try:
        with urllib.request.urlopen(request, timeout=180, context=TLS) as response:
            if "Range" in headers and response.status != 206:
                raise OSError("it cannot be read in parts")
            return bytes(response.read())
    except OSError as error:
        kind = FileNotFoundError if getattr(error, "code", None) == 404 else OSError
        raise kind(f"{url}: {error}") from error


@dataclass(frozen=True)
class Wheel:
    url: str
    size: int
    version: str
    python_tag: str
    day: datetime.date


class RemoteFile(io.RawIOBase):
    """Downloads only the parts that are read, and keeps them: a file on PyPI never changes."""

    def __init__(self, wheel: Wheel, cache: Path) -> None:
        self.wheel, self.cache, self.at = wheel, cache, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        self.at = offset + (0, self.at, self.wheel.size)[whence]
        return self.at

    def readinto(self, buffer: Any) -> int:
        end = min(self.at + len(buffer), self.wheel.size)
        if end <= self.at:
            return 0
        span = f"bytes={self.at}-{end - 1}"
        kept = self.cache / hashlib.sha256(f"{self.wheel.url} {span}".encode()).hexdigest()
        if not kept.exists() or kept.stat().st_size != end - self.at:
            kept.write_bytes(download(self.wheel.url, Range=span))
        data = kept.read_bytes()
        buffer[: len(data)] = data
        self.at += len(data)
        return len(data)


class Index:
    def __init__(self, url: str, cache: Path) -> None:
        self.url, self.cache = url.rstrip("/"), cache
        self.pages: dict[str, list[dict[str, Any]]] = {}
        cache.mkdir(parents=True, exist_ok=True)

    def files(self, package: str) -> list[dict[str, Any]]:
        """Those that are not yanked."""
        if package not in self.pages:
            page = f"{self.url}/{package}/"
            listed = json.loads(download(page, Accept="application/vnd.pypi.simple.v1+json"))
            self.pages[package] = [
                {**file, "url": urllib.parse.urljoin(page, file["url"])}
                for file in listed["files"]
                if not file.get("yanked")
            ]
        return self.pages[package]

    def releases(self, package: str, platform: str, since: str = "0") -> dict[str, list[Wheel]]:
        """The wheels of each final release, the oldest release first."""
        found: dict[str, list[Wheel]] = {}
        for file in self.files(package):
            if not file["filename"].endswith(".whl"):
                continue
            _, version, *_, python_tag, _, platform_tag = file["filename"][: -len(".whl")].split(
                "-"
            )
            if (
                re.fullmatch(r"[\d.]+(\.post\d+)?", version)
                and numbers(version) >= numbers(since)
                and re.search(PLATFORM_TAGS[platform], platform_tag)
            ):
                day = datetime.date.fromisoformat(file["upload-time"][:10])
                wheel = Wheel(file["url"], file["size"], version, python_tag, day)
                found.setdefault(version, []).append(wheel)
        return dict(sorted(found.items(), key=lambda item: numbers(item[0])))

    def has_source(self, package: str) -> bool:
        """Whether its newest final release has an sdist."""
        found = [FILE_NAME.search(file["filename"]) for file in self.files(package)]
        kinds = [(numbers(each[1]), each[2] != "-") for each in found if each]
        return bool(kinds) and max(kinds)[1]

    def read(self, wheel: Wheel, *patterns: str) -> list[str]:
        """For each pattern, the text of the first member that it matches, or nothing."""
        with zipfile.ZipFile(io.BufferedReader(RemoteFile(wheel, self.cache), 1 << 16)) as archive:
            names = archive.namelist()
            found = [next((n for n in names if re.fullmatch(each, n)), "") for each in patterns]
            return [archive.read(name).decode().replace("\r", "") if name else "" for name in found]
