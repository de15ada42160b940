"""Diagnostics as people read them: the message, the source line, and the place underlined."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

import click

from atomc.support.diagnostics import Diagnostic, ParseError, Place
from atomc.support.spelling import nearest

_COLOURS = {"error": "red", "warning": "yellow", "info": "blue"}
_WIDEST = 110
_encode = json.JSONEncoder(ensure_ascii=False).encode
# Written raw, these could move the cursor or reorder the line.
_CONTROL = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def show(diagnostics: Sequence[Diagnostic], *, err: bool = True) -> None:
    _lines.cache_clear()
    if diagnostics:
        click.echo("\n".join(f"{render(found)}\n" for found in diagnostics), err=err)


def render(found: Diagnostic) -> str:
    colour = _COLOURS[found.severity]
    title = click.style(f"{found.severity}[{found.code}]", fg=colour, bold=True)
    gutter = len(str(max([found.line, *(other.place.line for other in found.related)])))
    lines = [f"{_where(found.place)}{title}: {safe(found.message)}", *_excerpt(found.place, gutter, "^", colour)]
    for other in found.related:
        lines += [f"  {_where(other.place)}{safe(other.message)}", *_excerpt(other.place, gutter, "-", "cyan")]
    if found.hint:
        lines.append(f"  {click.style('hint', bold=True)}: {safe(found.hint)}")
    return "\n".join(lines)


def tally(diagnostics: Iterable[Diagnostic]) -> str:
    """Such as "2 errors, 1 warning"."""
    counts = Counter(found.severity for found in diagnostics)
    nouns = {"error": "error", "warning": "warning", "info": "note"}
    return ", ".join(counted(counts[severity], nouns[severity]) for severity in _COLOURS if severity in counts)  # type: ignore[index]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def no_such(opening: str, given: str, known: Iterable[str]) -> str:
    meant = nearest(given, known)
    return safe(f"{opening} `{given}`." + (f" Did you mean `{meant}`?" if meant else ""))


def print_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False, indent=2))


def json_line(value: object) -> str:
    # Some readers of JSON Lines take these three for line ends.
    return _encode(value).replace("\u2028", "\\u2028").replace("\u2029", "\\u2029").replace("\x85", "\\u0085")


def _where(place: Place) -> str:
    return click.style(f"{safe(place.file)}:{place.line}:{place.column}: ", bold=True) if place.file else ""


def safe(text: str) -> str:
    """One line of anyone's text, made harmless to a terminal."""
    return _CONTROL.sub("\ufffd", text).replace("\t", "    ")


def _excerpt(place: Place, gutter: int, mark: str, colour: str) -> list[str]:
    lines = _lines(place.file) if place.file and place.end_column > place.column else []
    if not 0 < place.line <= len(lines):
        return []
    line, start, end = lines[place.line - 1], place.column - 1, place.end_column - 1
    left = max(0, start - _WIDEST // 3) if len(line) > _WIDEST and end > _WIDEST else 0
    right = left + _WIDEST
    before = ("…" if left else "") + safe(line[left:start])
    marked = safe(line[start : min(end, right)])
    after = safe(line[end:right]) + ("…" if len(line) > right else "")
    underline = " " * _width(before) + click.style(mark * max(1, _width(marked)), fg=colour, bold=True)
    return [f"  {place.line:>{gutter}} | {before}{marked}{after}".rstrip(), f"  {'':>{gutter}} | {underline}"]


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    shown = [char for char in text if not unicodedata.combining(char)]
    # Python 3.11 calls an unassigned character wide, and later releases do not.
    wide = sum(unicodedata.east_asian_width(char) in "WF" and unicodedata.category(char) != "Cn" for char in shown)
    return len(shown) + wide


@lru_cache(maxsize=64)
def _lines(file: str) -> list[str]:
    from atomc.support.files.encoding import decode, read_bytes

    data = b""
    try:
        data = read_bytes(file, file)
        return decode(data, file).text.split("\n")
    except ParseError:
        return re.split("\r\n?|\n", data.decode("utf-8-sig", "replace"))
