"""run_check(1), in roff."""

from __future__ import annotations

from interface import Argument, Interface, own_options


def _text(text: str) -> str:
    escaped = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq")
    return r"\&" + "".join(c if c.isascii() else rf"\[u{ord(c):04X}]" for c in escaped)


def _item(term: str, description: str, value: str = "") -> list[str]:
    return [".TP", rf"\fB{_text(term)}\fR \fI{_text(value)}\fR", _text(description)]


def _arguments(arguments: list[Argument]) -> list[str]:
    lines = []
    for argument in arguments:
        value = argument.value if argument.names[0].startswith("-") else ""
        lines += _item(", ".join(argument.names), argument.description, value)
    return lines


def man_page(interface: Interface) -> str:
    main = interface.main
    lines = [f'.TH RUN_CHECK 1 "" "cuload {interface.version}"', ".nh", ".ad l"]
    lines += [".SH NAME", r"run_check \- check a CUDA set-up, and name the cause of a fault"]
    lines += [".SH SYNOPSIS", _text(main.usage), ".SH DESCRIPTION", _text(main.description)]
    lines += [".SH OPTIONS", *_arguments(main.options), ".SH COMMANDS"]
    for command in interface.commands:
        lines += [f".SS {_text(command.usage)}", _text(command.description)]
        lines += _arguments(command.positionals + own_options(command))
    for paragraph in interface.footer:
        heading, _, body = paragraph.partition(":")
        lines.append(f".SH {_text(heading.upper())}")
        if body.startswith("\n"):
            for example in body.strip().splitlines():
                typed, _, purpose = example.strip().partition("  ")
                lines += _item(typed, purpose.strip())
        else:
            lines.append(_text(" ".join(body.split())))
    lines.append(".SH FINDINGS")
    for code, meaning in interface.findings.items():
        lines += _item(code, meaning)
    return "\n".join(lines) + "\n"
