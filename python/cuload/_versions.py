"""Versions as callers write them."""

from __future__ import annotations


def version_text(cuda: int | str) -> str:
    # A float is refused because 12.10 and 12.1 are the same one.
    if not isinstance(cuda, (int, str)):
        raise TypeError(f"cuda must be a major such as 12 or a string such as '12.4', not {cuda!r}")
    return str(cuda)
