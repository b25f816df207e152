"""The package's exceptions."""

from __future__ import annotations

from ._report import Finding


class Error(RuntimeError):
    """cuload could not do what was asked."""

    __module__ = "cuload"


class PreconditionNotMetError(Error):
    """A library cannot be loaded. `finding` is the cause, as data."""

    __module__ = "cuload"

    def __init__(self, message: str, finding: Finding, absent: bool) -> None:
        # All go to `args`, so that the error can be pickled out of a worker process.
        super().__init__(message, finding, absent)
        self.finding = finding
        self.absent = absent
        """There is no copy to load, as opposed to one that cannot be used."""

    def __str__(self) -> str:
        return str(self.args[0])
