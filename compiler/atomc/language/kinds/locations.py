"""Finds a project's kind files and templates."""

from pathlib import Path

KINDS = "kinds"
TEMPLATES = "templates"


def kind_files(root: Path) -> list[Path]:
    found = (path for pattern in ("*.yaml", "*.yml") for path in (root / KINDS).glob(pattern))
    return sorted(path for path in found if not path.name.startswith("."))


def template_files(folder: Path) -> list[Path]:
    """Return the atom templates in a `templates/` folder, ignoring any other files there."""
    found = (path for part in ("kinds", "projections") for path in (folder / part).rglob("*.j2"))
    return sorted(path for path in found if not path.name.startswith("."))
