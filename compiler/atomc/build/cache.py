"""What one build leaves for the next. Losing it only costs time.

The file's first line has the format, two checksums and the fingerprint. The second is a `Memory` as JSON:
all that a build needs to see that nothing changed. The `Details` follow, as JSON with a line for each unit.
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
from atomc.support.diagnostics import Diagnostic
from atomc.support.files.disk import cache_folder
from atomc.support.files.stamps import UNKNOWN, digest

_FORMAT = b"atomc-cache-1"
_FILE = "build.jsonl"
_UNUSED_SECONDS = 30 * 24 * 3600
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Memory(NamedTuple):
    #: Each source's stamp, and in the same order the digest of its bytes.
    sources: dict[str, int]
    digests: list[str]
    #: Each atom folder's stamp when it was last known to be right.
    folders: dict[str, int]
    #: The output's `frame_stamp`, or `UNKNOWN` if the output does not follow from these sources.
    frame: int
    #: At their default severities, with paths from the source folder.
    diagnostics: list[Diagnostic]
    tokens: dict[str, TokenStats]


_NOTHING = Memory({}, [], {}, UNKNOWN, [], {})


class Details(NamedTuple):
    units: dict[str, Unit]
    #: For each of `Memory.folders`, the digests of what it held: its `OWN_FILES`, then its edges.
    contents: dict[str, str]


class Cache:
    """The cache of one source folder and one output folder, whose lock the caller holds."""

    def __init__(self, src: Path, out: Path, fingerprint: str) -> None:
        self.fingerprint = fingerprint
        self.memory = _NOTHING
        self.forget()
        key = digest(*(os.fsencode(os.path.realpath(path)) for path in (src, out)))
        self._folder = cache_folder() / "builds" / key
        with contextlib.suppress(OSError, ValueError, TypeError):
            header, memory, details = (self._folder / _FILE).read_bytes().split(b"\n", 2)
            sums, _, made_with = header.rpartition(b" ")
            if sums == _sums(memory, details):
                self.memory, self._details = _memory(json.loads(memory)), details
                if made_with != fingerprint.encode():
                    self.forget()

    def forget(self) -> None:
        """Drop all but the knowledge of which folders are atomc's."""
        self.memory = _NOTHING._replace(folders=dict.fromkeys(self.memory.folders, UNKNOWN))
        self._details = b"{}"
        #: The units as they were read, each with its line, which need not be encoded again.
        self._rows: dict[str, tuple[Unit, bytes]] = {}

    def details(self) -> Details:
        contents, *rows = self._details.split(b"\n")
        units = {name: unit_from_json(row) for name, row in json.loads(b"[%b]" % b",".join(rows))}
        self._rows = {name: (unit, row) for (name, unit), row in zip(units.items(), rows, strict=True)}
        return Details(units, json.loads(contents))

    def save(self, memory: Memory, details: Details) -> None:
        from atomc.support.files import atomic

        rows = [_encode(details.contents).encode()]
        for name, unit in details.units.items():
            was, row = self._rows.get(name, (None, b""))
            rows.append(row if was is unit else _encode((name, unit)).encode())
        lines = _encode(memory).encode(), b"\n".join(rows)
        with contextlib.suppress(OSError):
            if not self._folder.is_dir():
                self._folder.mkdir(parents=True)
                _remove_unused(self._folder.parent)
            for leftover in self._folder.glob(".*"):
                leftover.unlink()
            header = b"%b %b" % (_sums(*lines), self.fingerprint.encode())
            atomic.replace(self._folder / _FILE, b"\n".join([header, *lines]))


def _sums(memory: bytes, details: bytes) -> bytes:
    return b"%b %d %d" % (_FORMAT, zlib.crc32(memory), zlib.crc32(details))


def _memory(row: list[Any]) -> Memory:
    memory = Memory(*row)
    return memory._replace(
        diagnostics=[diagnostic_from_json(found) for found in row[4]],
        tokens={level: TokenStats(*counts) for level, counts in memory.tokens.items()},
    )


def _remove_unused(builds: Path) -> None:
    for folder in builds.iterdir():
        with contextlib.suppress(OSError):
            if folder.lstat().st_mtime < time.time() - _UNUSED_SECONDS:
                (folder / _FILE).unlink(missing_ok=True)
                folder.rmdir()
