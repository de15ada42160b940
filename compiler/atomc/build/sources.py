"""Finding the source files."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from atomc.language.layout import SUFFIX
from atomc.support.diagnostics import Diagnostic, Place, diagnose
from atomc.support.files.stamps import UNKNOWN, stamp
from atomc.support.files.walk import walk
from atomc.support.folders import name_in


class Sources(NamedTuple):
    folder: Path
    #: Each file's stamp, by its path from the source folder with `/`, in sorted order.
    stamps: dict[str, int]
    #: When the last change to any file was made, in nanoseconds.
    newest: int
    #: The total size of the files, in bytes.
    size: int
    problems: list[Diagnostic]


def scan(folder: Path) -> Sources:
    """Find every `.prime` file below a folder, git-ignored or not. Hidden files (editors' locks) are skipped."""
    stamps: dict[str, int] = {}
    problems: list[Diagnostic] = []
    newest = size = 0
    for listing in walk(folder):
        if listing.error:
            problems.append(diagnose("unreadable", listing.error, Place(listing.prefix or ".")))
        for entry in listing.files:
            if entry.name[-len(SUFFIX) :].lower() != SUFFIX:
                continue
            try:
                status = entry.stat()
            except OSError:
                stamps[listing.prefix + entry.name] = UNKNOWN  # Reading the file will report the cause.
                continue
            stamps[listing.prefix + entry.name] = stamp(status)
            newest = max(newest, status.st_ctime_ns)
            size += status.st_size
    return Sources(folder, dict(sorted(stamps.items())), newest, size, problems)


def gather(folder: Path, files: Iterable[Path]) -> Sources:
    """Find the sources in a folder, which need not exist, and add `files`, which may be outside it."""
    sources = scan(folder) if folder.is_dir() else Sources(Path(), {}, 0, 0, [])
    return sources._replace(stamps=sources.stamps | {name_in(sources.folder, file): UNKNOWN for file in files})


def declared_ids(data: bytes) -> list[str]:
    """Return the ids that a source appears to declare, without parsing it."""
    return re.findall(r'\bid[ \t]*:[ \t]*"?(@[\w.-]+/[\w.-]+)', data.replace(b"\0", b"").decode(errors="replace"))
