"""Finding the source files."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from atomc.language.layout import SUFFIX
from atomc.support.diagnostics import Diagnostic, Place, diagnose
from atomc.support.files.stamps import UNKNOWN, stamp
from atomc.support.folders import name_in


class Sources(NamedTuple):
    folder: Path
    #: Each file's stamp, by its path from the source folder with `/`, in sorted order.
    stamps: dict[str, int]
    #: The latest time at which one changed, in nanoseconds.
    newest: int
    #: Their bytes, together.
    size: int
    problems: list[Diagnostic]


def scan(folder: Path) -> Sources:
    """Every `.prime` file below a folder. Hidden ones, such as editors' lock files, do not count."""
    stamps: dict[str, int] = {}
    problems: list[Diagnostic] = []
    newest = size = 0
    # Linked folders are followed, but not back into a folder that is being read.
    pending: list[tuple[str, str, tuple[str, ...]]] = [(os.fspath(folder), "", (os.path.realpath(folder),))]
    while pending:
        path, prefix, above = pending.pop()
        try:
            with os.scandir(path) as listing:
                found = [item for item in listing if item.name[0] != "."]
        except OSError as error:
            problems.append(diagnose("unreadable", f"cannot read this folder: {error.strerror}", Place(prefix or ".")))
            continue
        for item in found:
            is_prime = item.name[-len(SUFFIX) :].lower() == SUFFIX
            try:
                if item.is_dir():
                    real = os.path.realpath(item) if item.is_symlink() else os.path.join(above[-1], item.name)
                    if not any(f"{parent}{os.sep}".startswith(f"{real}{os.sep}") for parent in above):
                        pending.append((item.path, f"{prefix}{item.name}/", (*above, real)))
                elif is_prime:
                    status = item.stat()
                    stamps[prefix + item.name] = stamp(status)
                    newest = max(newest, status.st_ctime_ns)
                    size += status.st_size
            except OSError:
                if is_prime:
                    stamps[prefix + item.name] = UNKNOWN  # Reading it will give the reason.
    return Sources(folder, dict(sorted(stamps.items())), newest, size, problems)


def gather(folder: Path, files: Iterable[Path]) -> Sources:
    """The sources in a folder, which need not exist, and some files that may lie elsewhere."""
    sources = scan(folder) if folder.is_dir() else Sources(Path(), {}, 0, 0, [])
    return sources._replace(stamps=sources.stamps | {name_in(sources.folder, file): UNKNOWN for file in files})


def declared_ids(data: bytes) -> list[str]:
    """The ids that a source seems to declare, found without parsing it."""
    return re.findall(r'\bid[ \t]*:[ \t]*"?(@[\w.-]+/[\w.-]+)', data.replace(b"\0", b"").decode(errors="replace"))
