"""Paths as messages show them, and the one folder that is atomc's own."""

import os
from pathlib import Path

from atomc.diagnostics import AtomcError, diagnose


def shown(path: Path) -> str:
    """A path as messages show it: relative to the working folder where that is short."""
    try:
        relative = os.path.relpath(path)
    except ValueError:  # It is on another Windows drive.
        return path.as_posix()
    far = path.is_absolute() and relative.startswith(os.pardir)
    return path.as_posix() if far else relative.replace(os.sep, "/")


def unwritable(path: str | Path, error: OSError) -> AtomcError:
    return AtomcError(diagnose("unwritable", f"cannot write {shown(Path(path))}: {error.strerror or error}"))


def cache_folder() -> Path:
    """Where atomc keeps what it can make again."""
    if chosen := os.environ.get("ATOMC_CACHE_DIR"):
        return Path(chosen)
    import platformdirs

    return Path(platformdirs.user_cache_dir("atomc", appauthor=False))
