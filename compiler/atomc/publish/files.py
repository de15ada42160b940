"""Keeping exported files up to date. A mark in each tells them from other people's."""

import contextlib
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from atomc.support.diagnostics import AtomcError, Diagnostic, Place, diagnose
from atomc.support.files import atomic
from atomc.support.files.disk import read, shown, writing
from atomc.support.files.marks import mark


class Export(NamedTuple):
    #: What each file must hold.
    files: Mapping[Path, bytes]
    #: The files of an earlier export that are not wanted now.
    stale: list[Path]

    def differences(self) -> list[Diagnostic]:
        found = {path: read(str(path)) for path in self.files}
        faults = {path: "is missing" if found[path] is None else "is changed" for path in self._outdated(found)}
        faults |= dict.fromkeys(self.stale, "is orphaned")
        return [diagnose("stale-output", f"this file {fault}", Place(shown(path))) for path, fault in faults.items()]

    def _outdated(self, found: Mapping[Path, bytes | None]) -> list[Path]:
        # git may have changed the line ends.
        return [path for path, data in self.files.items() if data not in (found[path], _with_lf(found[path]))]

    def write(self, top: Path) -> int:
        """Returns how many files were written. Folders below `top` that this leaves empty are removed."""
        outdated = self._outdated({path: read(str(path)) for path in self.files})
        for path in (*outdated, *self.stale):
            with writing(path):
                if path in self.files:
                    path.parent.mkdir(parents=True, exist_ok=True)
                    atomic.replace(path, self.files[path], mode=path.stat().st_mode & 0o7777 if path.exists() else None)
                else:
                    path.unlink()
                    for folder in path.relative_to(top).parents[:-1]:
                        with contextlib.suppress(OSError):
                            (top / folder).rmdir()
        return len(outdated)


def owned(command: str, top: Path, texts: Mapping[str, str], earlier: Iterable[Path]) -> Export:
    """The export of these texts, by path from `top`. `earlier` are the files that could be an earlier one's."""
    files = {top / name: text.encode() for name, text in texts.items()}

    def is_ours(path: Path) -> bool:
        return not _is_linked(top, path) and mark(command).encode() in (_with_lf(read(str(path))) or b"").split(b"\n")

    problems = [
        diagnose(
            "unwritable", "this is not atomc's to replace", Place(shown(path)), hint="move it, or choose another place"
        )
        for path in files
        if (os.path.lexists(path) and not is_ours(path) and read(str(path)) != b"") or _is_linked(top, path)
    ]
    if problems:
        raise AtomcError(*problems)
    return Export(files, sorted(path for path in earlier if path not in files and is_ours(path)))


def _is_linked(top: Path, path: Path) -> bool:
    return any((top / folder).is_symlink() for folder in path.relative_to(top).parents[:-1])


def _with_lf(data: bytes | None) -> bytes | None:
    return data and data.replace(b"\r\n", b"\n")
