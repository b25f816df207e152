"""Reads and writes the grids of a data file, and keeps what stands above them."""

from __future__ import annotations

import datetime
import itertools
import re
from pathlib import Path
from typing import Dict

Row = Dict[str, str]

MARK = "# ./dev update-data rewrites everything below this line.\n"


def cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.split("|")[1:]]


class Table:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.head, body = path.read_text().split(MARK)
        self.columns = re.findall(r"(?m)^@column +(\S+)", self.head)
        self.rows: list[Row] = []
        for paragraph in body.split("\n\n"):
            shared = dict.fromkeys(self.columns, "")
            shared.update(re.findall(r"(?m)^(\w+): *(.*)", paragraph))
            grid = [cells(line) for line in paragraph.splitlines() if line.startswith("|")]
            self.rows += [{**shared, **dict(zip(grid[0], line))} for line in grid[1:]]
            if not grid and any(shared.values()):
                self.rows.append(shared)

    def paragraph(self, rows: list[Row]) -> str:
        """What all the rows share stands above their grid."""
        varying = [name for name in self.columns if len({row[name] for row in rows}) > 1]
        shared = [name for name in self.columns if name not in varying and rows[0][name]]
        lines = [f"{name}: {rows[0][name]}" for name in shared]
        grid = [varying, *([row[name] for name in varying] for row in rows)] if varying else []
        widths = [max(map(len, column)) for column in zip(*grid)]
        lines += [" ".join(f"| {cell:{n}}" for cell, n in zip(line, widths)) for line in grid]
        return "".join(f"{line.rstrip()}\n" for line in lines)

    def write(self, rows: list[Row], *group_by: str) -> None:
        groups = itertools.groupby(rows, lambda row: [row[name] for name in group_by])
        body = "".join(f"\n{self.paragraph(list(group))}" for _, group in groups)
        head = re.sub(r"(?m)^(@date +).*", rf"\g<1>{datetime.date.today()}", self.head)
        self.path.write_text(head + MARK + body)
        added = sum(row not in self.rows for row in rows)
        gone = sum(row not in rows for row in self.rows)
        print(f"{self.path.name}: {len(rows)} rows; {added} are new, and {gone} went")
