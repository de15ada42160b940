"""What a build tells its caller."""

import posixpath
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from atomc.language.entry import LEVELS, AtomEntry
from atomc.support.config import Config
from atomc.support.diagnostics import Diagnostic, Place, Related, in_order
from atomc.support.files.disk import shown


class TokenStats(NamedTuple):
    """The token counts of one level, over all atoms."""

    total: int
    median: int
    largest: int


class Report(NamedTuple):
    """The outcome of a build. If `ok` is false, the output folder was not touched."""

    ok: bool
    diagnostics: tuple[Diagnostic, ...]
    #: The atoms in the corpus, deprecated ones included.
    atoms: int = 0
    #: Of those, how many had a file written.
    written: int = 0
    removed: int = 0
    tokens: Mapping[str, TokenStats] = {}


def tokens_by_level(entries: Sequence[AtomEntry]) -> dict[str, TokenStats]:
    columns = (sorted(entry.tokens[at] for entry in entries) or [0] for at in range(len(LEVELS)))
    return {
        level: TokenStats(sum(counts), (counts[len(counts) // 2] + counts[(len(counts) - 1) // 2]) // 2, counts[-1])
        for level, counts in zip(LEVELS, columns, strict=True)
    }


def make_report(diagnostics: Iterable[Diagnostic], config: Config, src: Path) -> Report:
    """Whether the project lets these diagnostics pass. They come at default severities, with paths from `src`."""
    found = prefix_paths(apply_severities(diagnostics, config.severity), shown(src))
    return Report(passes(found, strict=config.strict), found)


def apply_severities(diagnostics: Iterable[Diagnostic], severity: Mapping[str, str]) -> list[Diagnostic]:
    """The diagnostics at the project's severities, in order."""
    return in_order(
        found._replace(severity=level)  # type: ignore[arg-type]
        for found in diagnostics
        if (level := severity.get(found.code, found.severity)) != "off"
    )


def passes(diagnostics: Iterable[Diagnostic], *, strict: bool) -> bool:
    failing = ("error", "warning") if strict else ("error",)
    return not any(found.severity in failing for found in diagnostics)


def prefix_paths(diagnostics: Iterable[Diagnostic], folder: str) -> tuple[Diagnostic, ...]:
    """Turn paths from the source folder into paths that the user can open."""
    prefix = "" if folder == "." else folder.rstrip("/") + "/"

    def moved(place: Place) -> Place:
        file = prefix + place.file
        return place._replace(file=posixpath.normpath(file) if place.file.startswith("../") else file)

    return tuple(
        found._replace(
            file=found.file and moved(found.place).file,
            related=tuple(Related(moved(other.place), other.message) for other in found.related),
        )
        for found in diagnostics
    )
