"""What a build remembers of one source file."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from atomc.language.entry import AtomEntry, Link, TokenCounts
from atomc.support.diagnostics import Diagnostic, Place, Position, Related, Suppression

if TYPE_CHECKING:
    from atomc.build.checks.facts import Facts

#: The bytes of an atom's `OWN_FILES`.
Files = tuple[bytes, ...]
# Three times as fast as a named tuple's own `_make`.
_make = tuple.__new__


class Unit(NamedTuple):
    #: The digest of the file's bytes, or "" if it could not be read.
    source: str
    #: The slugs that were resolved when it was compiled.
    slugs: dict[str, str]
    entries: list[AtomEntry]
    #: For each entry, the digest of its `OWN_FILES`.
    outputs: list[str]
    diagnostics: list[Diagnostic]
    #: The ids that seem to be in the file, if it could not be parsed.
    unparsed: list[str]
    suppressions: list[Suppression]
    #: For each entry, if the build inspects. Those are never cached.
    facts: "list[Facts]"


def empty_unit(source: str, slugs: Mapping[str, str], diagnostics: Iterable[Diagnostic] = ()) -> Unit:
    return Unit(source, dict(slugs), [], [], list(diagnostics), [], [], [])


def unit_from_json(row: list[Any]) -> Unit:
    row[2], row[4] = [*map(_entry, row[2])], [*map(diagnostic_from_json, row[4])]
    row[6] = [
        Suppression(code, Position(*first), Position(*last), Place(*place)) for code, first, last, place in row[6]
    ]
    return _make(Unit, row)


def _entry(row: list[Any]) -> AtomEntry:
    row[2], row[5], row[8] = (
        _make(Place, row[2]),
        _make(TokenCounts, row[5]),
        tuple([_make(Link, link) for link in row[8]]),
    )
    return _make(AtomEntry, row)


def diagnostic_from_json(row: list[Any]) -> Diagnostic:
    return Diagnostic._make([*row[:-1], tuple(Related(Place(*place), message) for place, message in row[-1])])
