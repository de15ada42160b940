"""What a build remembers of one source file."""

import hashlib
from typing import Any, NamedTuple

from atomc.diagnostics import Diagnostic, Place, Related
from atomc.entry import Entry, Link

#: The bytes of an atom's `OWN_FILES`.
Files = tuple[bytes, ...]
# Three times as fast as a named tuple's own `_make`.
_make = tuple.__new__


class Unit(NamedTuple):
    #: The digest of the file's bytes, or "" if it could not be read.
    source: str
    #: The slugs that were resolved when it was compiled.
    slugs: dict[str, str]
    entries: list[Entry]
    #: For each entry, the digest of its `OWN_FILES`.
    outputs: list[str]
    diagnostics: list[Diagnostic]
    #: The ids that seem to be in the file, if it could not be parsed.
    unparsed: list[str]


def digest(*parts: bytes) -> str:
    return hashlib.sha256(b"".join([b"%d:%b" % (len(part), part) for part in parts])).hexdigest()[:24]


def unit_from_json(row: list[Any]) -> Unit:
    source, slugs, entries, outputs, diagnostics, unparsed = row
    return Unit(source, slugs, [*map(_entry, entries)], outputs, [*map(diagnostic_from_json, diagnostics)], unparsed)


def _entry(row: list[Any]) -> Entry:
    row[2], row[5], row[8] = _make(Place, row[2]), tuple(row[5]), tuple([_make(Link, link) for link in row[8]])
    return _make(Entry, row)


def diagnostic_from_json(row: list[Any]) -> Diagnostic:
    return Diagnostic._make([*row[:-1], tuple(Related(Place(*place), message) for place, message in row[-1])])
