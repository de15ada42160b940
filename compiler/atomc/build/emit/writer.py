"""Changing a compiled folder so that it is sound at every instant.

The order is: atoms, then the index, then removals. So the index never lists an atom without files.
"""

import contextlib
import os
import shutil
import stat
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from atomc.build.emit import survey
from atomc.language.layout import CHUNKS, FILES, INDEX, JOURNAL, STAGING
from atomc.support.diagnostics import AtomcError, diagnose
from atomc.support.files import atomic
from atomc.support.files.disk import read, shown, writing


class Change(NamedTuple):
    """The files that an atom's folder must hold, in the order of `FILES`. None leaves a file alone."""

    id: str
    files: Sequence[bytes | None]
    is_new: bool


class Writer:
    """Writes into one folder, whose lock the caller holds. It can be sent to other processes."""

    def __init__(self, out: str) -> None:
        self._out = out
        self._staging = f"{out}/{STAGING}"
        self._scratch = f"{self._staging}/{os.urandom(6).hex()}"

    @contextlib.contextmanager
    def open(self, changes: Collection[Change]) -> Iterator[None]:
        """Refuse what cannot be written, before anything is. On leaving, remove all temporary files."""
        scopes = sorted({change.id.partition("/")[0] for change in changes})
        old = [change.id for change in changes if not change.is_new]
        # A path that the survey did not list as a folder is free, unless its scope is there already.
        there = {scope for scope in scopes if os.path.lexists(f"{self._out}/{scope}")}
        new = [change.id for change in changes if change.is_new and change.id.partition("/")[0] in there]
        for name in (*scopes, *new, *(f"{atom_id}/{CHUNKS}" for atom_id in old)):
            self._refuse_unless_folder(f"{self._out}/{name}")
        try:
            with writing(self._staging):
                if os.path.islink(self._staging) or os.path.isfile(self._staging):
                    os.unlink(self._staging)
                os.makedirs(self._scratch)
            yield
            shutil.rmtree(self._staging, ignore_errors=True)
        except BaseException:
            # A journal, if there is one, stays for the next build.
            shutil.rmtree(self._scratch, ignore_errors=True)
            with contextlib.suppress(OSError):
                os.rmdir(self._staging)
            raise

    def write_atoms(self, changes: Sequence[Change]) -> list[tuple[str, int, int]]:
        """Returns each atom's id, its stamp afterwards, and how many files were written."""
        written = {change.id: len(FILES) for change in changes}
        new = (change for change in changes if change.is_new)
        for scope, members in groupby(new, lambda change: change.id.partition("/")[0]):
            self._create(scope, list(members))
        for change in changes:
            if not change.is_new:
                with writing(f"{self._out}/{change.id}"):
                    written[change.id] = self._update(change, f"{self._out}/{change.id}")
        return [(atom_id, survey.atom_stamp(f"{self._out}/{atom_id}"), count) for atom_id, count in written.items()]

    def finish(self, index: bytes, stale: Sequence[str], former: Iterable[str]) -> None:
        """Write the index if it changed, and remove the stale atoms. `former` are ids that may be gone already."""
        path = f"{self._out}/{INDEX}"
        # A scope's folder outlives its last atom by an instant, so an interrupted removal is finished too.
        gone = (*stale, *former, *survey.journal(self._out))
        scopes = {atom_id.partition("/")[0] for atom_id in gone if atom_id[:1] == "@"}
        with writing(path):
            if stale:
                listed = "\n".join([*stale, *scopes]).encode(errors="replace")
                atomic.replace(f"{self._staging}/{JOURNAL}", listed, staging=self._scratch)
            self._put(path, index)
        for atom_id in stale:
            with writing(f"{self._out}/{atom_id}"):
                self._remove(f"{self._out}/{atom_id}")
        for scope in scopes:
            _remove_if_empty(f"{self._out}/{scope}")

    def _create(self, scope: str, changes: list[Change]) -> None:
        """New folders are filled out of sight, and appear whole."""
        draft, home = f"{self._scratch}/{os.urandom(8).hex()}", f"{self._out}/{scope}"
        names = [change.id.partition("/")[2] for change in changes]
        with writing(home):
            os.mkdir(draft)
        for name, change in zip(names, changes, strict=True):
            with writing(f"{home}/{name}"):
                os.mkdir(f"{draft}/{name}")
                os.mkdir(f"{draft}/{name}/{CHUNKS}")
                for file, data in zip(FILES, change.files, strict=True):
                    assert data is not None
                    atomic.create(f"{draft}/{name}/{file}", data)
        if not os.path.lexists(home):
            # A scope appears with its first atoms, so that a kill leaves no empty one. Another worker may be first.
            with contextlib.suppress(OSError):
                os.rename(draft, home)
                return
        for name in names:
            with writing(f"{home}/{name}"):
                os.rename(f"{draft}/{name}", f"{home}/{name}")

    def _update(self, change: Change, folder: str) -> int:
        written = 0
        for file, data in zip(FILES, change.files, strict=True):
            if data is not None:
                if file.startswith(CHUNKS):
                    os.makedirs(f"{folder}/{CHUNKS}", exist_ok=True)
                written += self._put(f"{folder}/{file}", data)
        return written

    def _put(self, path: str, data: bytes) -> bool:
        if read(path) == data:
            return False
        with writing(path):
            atomic.replace(path, data, staging=self._scratch)
        return True

    def _remove(self, folder: str) -> None:
        linked = os.path.islink(f"{folder}/{CHUNKS}")
        for file in reversed(FILES):
            if not (linked and file.startswith(CHUNKS)) and not _is_folder(f"{folder}/{file}"):
                with contextlib.suppress(FileNotFoundError, NotADirectoryError):
                    os.unlink(f"{folder}/{file}")
        _remove_if_empty(f"{folder}/{CHUNKS}")
        _remove_if_empty(folder)

    def _refuse_unless_folder(self, path: str) -> None:
        if os.path.lexists(path) and not _is_folder(path):
            what = "a symbolic link, which atomc does not write through" if os.path.islink(path) else "not a folder"
            raise AtomcError(diagnose("unwritable", f"{shown(Path(path))} is {what}", hint="move it away"))


def _is_folder(path: str) -> bool:
    try:
        return stat.S_ISDIR(os.lstat(path).st_mode)
    except OSError:
        return False


def _remove_if_empty(folder: str) -> None:
    if _is_folder(folder):
        with contextlib.suppress(OSError):
            os.rmdir(folder)
