"""The one way in which atomc replaces a file."""

import contextlib
import os
from pathlib import Path

_CREATE = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)


def create(path: str, data: bytes) -> None:
    """Write a file that does not exist yet."""
    descriptor = os.open(path, _CREATE, 0o666)
    try:
        written = os.write(descriptor, data)
        while written < len(data):
            written += os.write(descriptor, data[written:])
    finally:
        os.close(descriptor)


def replace(path: str | os.PathLike[str], data: bytes, *, staging: str | None = None, mode: int | None = None) -> None:
    """Put `data` at `path`, so that a reader or a crash finds either the old file or the new.

    The data is first written in `staging`, by default beside the file. A link at `path` is replaced, not followed.
    """
    temporary = os.path.join(staging or os.path.dirname(path), f".atomc-{os.urandom(8).hex()}.tmp")
    try:
        create(temporary, data)
        if mode is not None:
            os.chmod(temporary, mode)
        os.replace(temporary, path)
    except BaseException:
        with contextlib.suppress(OSError):
            os.unlink(temporary)
        raise


def update(path: Path, data: bytes) -> None:
    """As `replace`, with any missing folders, unless the file has this data already."""
    with contextlib.suppress(OSError):
        if path.stat().st_size == len(data) and path.read_bytes() == data:
            return
    path.parent.mkdir(parents=True, exist_ok=True)
    replace(path, data)
