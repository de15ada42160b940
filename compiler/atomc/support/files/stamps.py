"""Telling that a file is unchanged without reading it."""

import hashlib
import os
import time
from operator import attrgetter

#: The stamp of a file about which nothing can be said. It is never taken as a match.
UNKNOWN = 0
#: File times move in steps of the kernel's clock, which are at most this long (Windows: 15.6 ms).
_TICK_NS = 16_000_000 if os.name == "nt" else 10_000_000
_SECOND = 1_000_000_000
_SAMPLE = 65536
_MARKS = attrgetter("st_ctime_ns", "st_mtime_ns", "st_size", "st_ino")


def stamp(status: os.stat_result) -> int:
    """A number that changes with a file. It covers the change time, which unlike mtime cannot be put back."""
    changed = status.st_ctime_ns
    if not changed % _SECOND and changed > time.time_ns() - 3 * _SECOND:
        return UNKNOWN  # This file system counts whole seconds, and another edit could fall in the same one.
    return hash(_MARKS(status))


def joint_stamp(statuses: list[os.stat_result]) -> int:
    """One stamp for several files."""
    return UNKNOWN if UNKNOWN in map(stamp, statuses) else hash(tuple(map(_MARKS, statuses)))


def has_stamp(statuses: list[os.stat_result], joint: int) -> bool:
    return UNKNOWN != joint == hash(tuple(map(_MARKS, statuses)))


def wait_for_next_tick(changed_ns: int) -> None:
    """Wait until a new edit would get a later time than `changed_ns`, and so another stamp."""
    time.sleep(min(_TICK_NS, max(0, changed_ns + _TICK_NS - time.time_ns())) / _SECOND)


settle = wait_for_next_tick


def content_stamp(path: str | os.PathLike[str]) -> str:
    """A digest of a large file's size and of samples from all over it. Unlike a stamp, it is the same for a copy."""
    with open(path, "rb") as file:
        size = file.seek(0, os.SEEK_END)
        digest = hashlib.sha256(b"%d" % size)
        for at in range(0, size, max(_SAMPLE, size // 64)):
            file.seek(at)
            digest.update(file.read(_SAMPLE))
    return digest.hexdigest()[:16]


def digest(*parts: bytes) -> str:
    return hashlib.sha256(b"".join([b"%d:%b" % (len(part), part) for part in parts])).hexdigest()[:24]
