"""Reads a file that is named on the command line."""

import sys
from pathlib import Path

from atomc.support.files.disk import shown
from atomc.support.files.encoding import MAX_FILE_BYTES, check_size, read_bytes

STDIN = "<stdin>"


def name_of(path: Path) -> str:
    return STDIN if str(path) == "-" else shown(path)


def read_argument(path: Path) -> bytes:
    """Return the bytes of a file, or of standard input for `-`."""
    if str(path) != "-":
        return read_bytes(path, shown(path))
    data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
    check_size(len(data), STDIN)
    return data
