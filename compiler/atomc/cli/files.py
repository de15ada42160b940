"""Reading a file that was named on the command line."""

import sys
from pathlib import Path

from atomc.config import shown
from atomc.encoding import MAX_FILE_BYTES, check_size, decode, read_source
from atomc.model import Source

STDIN = "<stdin>"


def read_argument(path: Path) -> Source:
    """The text of a file, or of standard input for `-`."""
    if str(path) != "-":
        return read_source(path, shown(path))
    data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
    check_size(len(data), STDIN)
    return decode(data, STDIN)
