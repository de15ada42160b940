"""Which folders a command reads and writes."""

import os
from collections.abc import Sequence
from pathlib import Path

from atomc.support.config import Config, load
from atomc.support.diagnostics import config_error
from atomc.support.files.disk import shown

StrPath = str | os.PathLike[str]
_USUAL_SOURCES = ("atoms", "primes/sources")
_CORPUS_NAMES = ("atoms", "primes", "sources")


def default_source(config: Config) -> Path:
    usual = [config.root / name for name in _USUAL_SOURCES]
    return config.src or next((folder for folder in usual if folder.is_dir()), usual[0])


def default_output(config: Config) -> Path:
    return config.out or config.root / "compiled"


def compiled_folder(named: Path | None) -> Path:
    """The compiled folder to read."""
    return named or Path(os.environ.get("PRIME_DIR") or default_output(load()))


def source_folder(config: Config, src: StrPath | None) -> Path:
    folder = default_source(config) if src is None else Path(src)
    if folder.is_dir():
        return folder
    if folder.exists():
        raise config_error(
            f"{shown(folder)} is a file, but the sources are a folder", hint="name the folder that holds it"
        )
    hint = "put `.prime` files there, or name another folder" if src is None else None
    raise config_error(f"there is no folder {shown(folder)}", hint=hint)


def corpora(config: Config, named: Sequence[Path]) -> dict[Path, list[Path]]:
    """Sort files and folders by the source folder that they belong to. A stray file joins the project's."""
    whole = default_source(config)
    found: dict[Path, list[Path]] = {}
    for path in named or [source_folder(config, None)]:
        if not path.exists():
            raise config_error(f"there is no file or folder {shown(path)}")
        absolute = Path(os.path.abspath(path))
        if not name_in(whole, path).startswith(".."):
            folder = whole
        elif path.is_dir():
            folder = path
        else:
            folder = next((parent for parent in absolute.parents if parent.name in _CORPUS_NAMES), whole)
        found.setdefault(folder, []).append(path)
    return found


def name_in(folder: Path, path: Path) -> str:
    """The path from a folder, with `/`. Links are followed only if it would otherwise lead outside."""
    name = os.path.relpath(path, folder)
    if name.startswith(os.pardir):
        name = os.path.relpath(path.resolve(), folder.resolve())
    return name.replace(os.sep, "/")


def output_folder(config: Config, src: Path, out: StrPath | None) -> Path:
    """The folder to compile `src` into. A build removes the atoms that `src` lacks, so a slip here is refused."""
    real, whole = src.resolve(), default_source(config).resolve()
    usual = default_output(config)
    if out is None and real != whole and not os.environ.get("ATOMC_OUT"):
        message = f"{shown(src)} is not the project's source folder, so it needs an output folder of its own"
        raise config_error(
            message, hint=f"add `-o FOLDER`; compiling into {shown(usual)} would remove the other atoms there"
        )
    folder = usual if out is None else Path(out)
    if real.is_relative_to(os.path.realpath(folder)):
        raise config_error(
            f"the output folder {shown(folder)} is or contains the source folder", hint="choose another with `-o`"
        )
    if real != whole and real.is_relative_to(whole) and os.path.realpath(folder) == os.path.realpath(usual):
        message = f"{shown(src)} is only a part of the sources of {shown(folder)}, which would lose the rest"
        raise config_error(message, hint="compile the whole, or choose another output folder")
    if os.path.lexists(folder) and not folder.is_dir():
        raise config_error(f"the output {shown(folder)} is not a folder")
    return folder
