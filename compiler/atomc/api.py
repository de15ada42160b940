"""The functions that `atomc` exports. Each imports what it needs when it is called."""

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from atomc.atom import Atom
    from atomc.build.report import Report

StrPath = str | os.PathLike[str]


def parse(text: str, file: str = "<text>") -> "list[Atom]":
    """Read the atoms in `.prime` text. Raises `ParseError`, whose diagnostic names `file`."""
    from atomc.atom import atoms_of
    from atomc.encoding import as_source, check_size
    from atomc.syntax import parser

    check_size(len(text), file)
    return atoms_of(parser.parse(as_source(text, file)))


def compile(
    src: StrPath | None = None,
    out: StrPath | None = None,
    *,
    project: StrPath | None = None,
    tokenizer: str | None = None,
    strict: bool | None = None,
    jobs: int | None = 1,
) -> "Report":
    """Compile the folder `src` into `out`, as `atomc compile` does.

    `atomc.toml` is sought from `project` upward; by default, from the working folder. Problems in the
    sources are in the report. Raises `ConfigError` if the project cannot be used, and `AtomcError` if
    the output cannot be written.

    `jobs=None` chooses as the command does. Any value but 1 may start processes, so a script must then
    guard its work with `if __name__ == "__main__":`.
    """
    from atomc import config
    from atomc.build import paths
    from atomc.build.pipeline import build

    settings = config.load(project, tokenizer=tokenizer, strict=strict, jobs=jobs)
    folder = paths.source_folder(settings, src)
    return build(settings, folder, paths.output_folder(settings, folder, out))


def check(
    *paths: StrPath,
    project: StrPath | None = None,
    tokenizer: str | None = None,
    strict: bool | None = None,
    jobs: int | None = 1,
) -> "Report":
    """Check files and folders, by default the project's sources, as `atomc check` does. Nothing is written."""
    from pathlib import Path

    from atomc import config
    from atomc.build.check import check

    return check(config.load(project, tokenizer=tokenizer, strict=strict, jobs=jobs), [*map(Path, paths)])
