"""Where a project keeps its kinds and templates."""

from pathlib import Path

KINDS = "kinds"
TEMPLATES = "templates"


def kind_files(root: Path) -> list[Path]:
    found = (path for pattern in ("*.yaml", "*.yml") for path in (root / KINDS).glob(pattern))
    return sorted(path for path in found if not path.name.startswith("."))


def template_files(folder: Path) -> list[Path]:
    """The templates of atoms in a `templates/` folder, which may hold much else."""
    found = (path for part in ("kinds", "projections") for path in (folder / part).rglob("*.j2"))
    return sorted(path for path in found if not path.name.startswith("."))
