"""Locates the shipped grammars and templates."""

from pathlib import Path

PACKAGE = Path(__file__).parent.parent


def data_folder(name: str) -> Path:
    """Return a data folder: inside the package when installed, at the checkout's root when editable."""
    installed = PACKAGE / name
    return installed if installed.is_dir() else PACKAGE.parent.parent / name
