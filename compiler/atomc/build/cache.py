"""What one build leaves for the next. Losing it only costs time.

The file's first line has the format, two checksums and the fingerprint. The second is a `LastBuild` as JSON:
all that a build needs to see that nothing changed. The `BuildDetails` follow, as JSON with a line for each unit.
"""

import contextlib
import json
import os
import time
import zlib
from pathlib import Path
from typing import Any, NamedTuple

from atomc.build.report import TokenStats
from atomc.build.unit import Unit, diagnostic_from_json, unit_from_json
from atomc.support.diagnostics import AtomcError, Diagnostic
from atomc.support.files.disk import cache_folder
from atomc.support.files.stamps import UNKNOWN, digest

_FORMAT = b"atomc-cache-1"
_FILE = "build.jsonl"
_UNUSED_SECONDS = 30 * 24 * 3600
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class LastBuild(NamedTuple):
    #: Each source's stamp, and in the same order the digest of its bytes.
    sources: dict[str, int]
    digests: list[str]
    #: Each atom folder's stamp when it was last known to be right.
    folders: dict[str, int]
    #: The output's `top_level_stamp`, or `UNKNOWN` if the output does not follow from these sources.
    output_stamp: int
    #: At their default severities, with paths from the source folder.
    diagnostics: list[Diagnostic]
    tokens: dict[str, TokenStats]


_NO_BUILD = LastBuild({}, [], {}, UNKNOWN, [], {})


class BuildDetails(NamedTuple):
    units: dict[str, Unit]
    #: For each of `LastBuild.folders`, the digests of what it held: its `OWN_FILES`, then its edges.
    atom_digests: dict[str, str]


class Cache:
    """The cache of one source folder and one output folder, whose lock the caller holds."""

    def __init__(self, src: Path, out: Path, fingerprint: str) -> None:
        self.fingerprint = fingerprint
        self.last_build = _NO_BUILD
        self.forget()
        key = digest(*(os.fsencode(os.path.realpath(path)) for path in (src, out)))
        self._folder = cache_folder() / "builds" / key
        with contextlib.suppress(OSError, ValueError, TypeError):
            header, last_build, details = (self._folder / _FILE).read_bytes().split(b"\n", 2)
            checksums, _, made_with = header.rpartition(b" ")
            if checksums == _checksums(last_build, details):
                self.last_build, self._details = _last_build_from_json(json.loads(last_build)), details
                if made_with != fingerprint.encode():
                    self.forget()

    def forget(self) -> None:
        """Drop all but the knowledge of which folders are atomc's."""
        self.last_build = _NO_BUILD._replace(folders=dict.fromkeys(self.last_build.folders, UNKNOWN))
        self._details = b"{}"
        #: The units as they were read, each with its line, which need not be encoded again.
        self._rows: dict[str, tuple[Unit, bytes]] = {}

    def details(self) -> BuildDetails:
        atom_digests, *rows = self._details.split(b"\n")
        units = {name: unit_from_json(row) for name, row in json.loads(b"[%b]" % b",".join(rows))}
        self._rows = {name: (unit, row) for (name, unit), row in zip(units.items(), rows, strict=True)}
        return BuildDetails(units, json.loads(atom_digests))

    def save(self, last_build: LastBuild, details: BuildDetails) -> None:
        from atomc.support.files.owned import OwnedFolder

        rows = [_encode(details.atom_digests).encode()]
        for name, unit in details.units.items():
            was, row = self._rows.get(name, (None, b""))
            rows.append(row if was is unit else _encode((name, unit)).encode())
        lines = _encode(last_build).encode(), b"\n".join(rows)
        header = b"%b %b" % (_checksums(*lines), self.fingerprint.encode())
        with contextlib.suppress(OSError, AtomcError), OwnedFolder(self._folder).open(lock=False) as folder:
            is_new = not self._folder.is_dir()
            folder.write({_FILE: b"\n".join([header, *lines])})
            if is_new:
                _remove_unused(self._folder.parent)


def _checksums(last_build: bytes, details: bytes) -> bytes:
    return b"%b %d %d" % (_FORMAT, zlib.crc32(last_build), zlib.crc32(details))


def _last_build_from_json(row: list[Any]) -> LastBuild:
    stored: Any = LastBuild(*row)
    return LastBuild(*row)._replace(
        diagnostics=[diagnostic_from_json(found) for found in stored.diagnostics],
        tokens={level: TokenStats(*counts) for level, counts in stored.tokens.items()},
    )


def _remove_unused(builds: Path) -> None:
    import shutil

    for folder in builds.iterdir():
        with contextlib.suppress(OSError):
            if folder.lstat().st_mtime < time.time() - _UNUSED_SECONDS:
                shutil.rmtree(folder)
