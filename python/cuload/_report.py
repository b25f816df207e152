"""run_check's JSON report, as typed objects."""

from __future__ import annotations

from html import escape
from typing import Any, Callable, Generic, Iterator, Literal, Mapping, Optional, TypeVar

_T = TypeVar("_T")
_Health = Literal["ok", "failed", "unchecked"]


class _Field(Generic[_T]):
    """An attribute that reads the JSON field of the same name."""

    def __init__(self, convert: Callable[[Any], _T] = lambda value: value) -> None:
        self._convert = convert

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, record: _Record | None, owner: type) -> _T:
        if record is None:
            return self  # type: ignore[return-value]  # help() reads attributes from the class.
        return self._convert(record.get(self._name))


def _list_of(item: Callable[[Any], _T]) -> _Field[list[_T]]:
    return _Field(lambda values: [item(value) for value in values or ()])


class _Record(Mapping[str, Any]):
    """A JSON object. As a mapping it has every field, including those with no attribute."""

    def __init__(self, fields: Mapping[str, Any]) -> None:
        self._fields = fields

    def __getitem__(self, name: str) -> Any:
        return self._fields[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._fields!r})"


class Fix(_Record):
    summary = _Field[str]()
    command = _Field[Optional[str]]()
    needs_root = _Field[bool]()
    downloads = _Field[bool]()
    permanent = _Field[Optional[str]]()
    automatic = _Field[bool]()


class Place(_Record):
    folder = _Field[str]()
    origin = _Field[str]()
    outcome = _Field[str]()


class Finding(_Record):
    code = _Field[str]()
    severity = _Field[Literal["error", "warning", "note"]]()
    library = _Field[Optional[str]]()
    framework = _Field[Optional[str]]()
    device = _Field[Optional[int]]()
    summary = _Field[str]()
    evidence = _list_of(str)
    fixes = _list_of(Fix)
    also_affects = _list_of(str)
    looked_for = _Field[Optional[str]]()
    searched = _list_of(Place)
    ignored = _Field[bool]()
    package = _Field[Optional[str]]()


class Driver(_Record):
    version = _Field[Optional[str]]()
    cuda = _Field[Optional[str]]()
    path = _Field[Optional[str]]()
    found_via = _Field[Optional[str]]()
    health = _Field[_Health]()


class Device(_Record):
    index = _Field[int]()
    name = _Field[str]()
    compute_capability = _Field[Optional[str]]()
    health = _Field[_Health]()
    verified = _list_of(str)


class Library(_Record):
    name = _Field[str]()
    version = _Field[Optional[str]]()
    path = _Field[Optional[str]]()
    found_via = _Field[Optional[str]]()
    health = _Field[_Health]()
    framework = _Field[Optional[str]]()


class Framework(_Record):
    name = _Field[str]()
    version = _Field[Optional[str]]()
    cuda = _Field[Optional[str]]()
    health = _Field[_Health]()


class Package(_Record):
    name = _Field[str]()
    version = _Field[Optional[str]]()
    health = _Field[_Health]()


class Report(_Record):
    """What run_check found. It is true where `ok` is, and `str()` gives the text."""

    schema = _Field[int]()
    status = _Field[Literal["pass", "warn", "incomplete", "fail"]]()
    level = _Field[Literal["files", "load", "compute"]]()
    target = _Field[Optional[str]]()
    loader = _Field[str]()
    cuda = _Field[Optional[str]]()
    driver = _Field(Driver)
    gpus = _Field[_Health]()
    gpu_outcome = _Field[str]()
    devices = _list_of(Device)
    libraries = _list_of(Library)
    frameworks = _list_of(Framework)
    findings = _list_of(Finding)
    not_checked = _list_of(str)
    python = _Field[Optional[str]]()
    packages = _list_of(Package)
    tools = _list_of(Library)
    build_settings = _list_of(str)

    def __init__(self, fields: Mapping[str, Any], text: str = "") -> None:
        super().__init__(fields)
        self.text = text

    @property
    def ok(self) -> bool:
        return self.status in ("pass", "warn")

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        # Short, since a notebook shows it right under the printed report.
        return f"<Report {self.status}: {[finding.code for finding in self.findings]}>"

    def _repr_html_(self) -> str:
        """The table that a notebook shows."""
        rows = [("driver", self.driver.version, self.driver.health)]
        rows += [(each.name, each.compute_capability, each.health) for each in self.devices]
        rows += [(each.name, each.version, each.health) for each in self.frameworks]
        rows += [(each.name, each.version, each.health) for each in self.libraries + self.tools]
        rows += [(each.name, each.version, each.health) for each in self.packages]
        parts = [f"<p><b>{escape(self.status.upper())}</b> {escape(self.python or '')}</p>"]
        parts.append("<table><tr><th>Name</th><th>Version</th><th>Health</th></tr>")
        for row in rows:
            cells = "".join(f"<td>{escape(cell or '')}</td>" for cell in row)
            parts.append(f"<tr>{cells}</tr>")
        parts.append("</table>")
        for finding in self.findings:
            label = escape(f"{finding.severity} [{finding.code}]")
            parts.append(f"<p><b>{label}</b> {escape(finding.summary)}</p>")
            for fix in finding.fixes[:1]:
                parts.append(f"<p>{escape(fix.summary)}</p><pre>{escape(fix.command or '')}</pre>")
        return "".join(parts)
