"""The functions that `atomc` exports. Each imports what it needs when it is called."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from atomc.build.report import Report
    from atomc.documents.document import Chunk, Format
    from atomc.language.atom import Atom
    from atomc.retrieval.corpus import Corpus

StrPath = str | os.PathLike[str]


def parse(text: str, file: str = "<text>") -> "list[Atom]":
    """Read the atoms in `.prime` text. Raises `ParseError`, whose diagnostic names `file`."""
    from atomc.language.atom import atoms_of
    from atomc.language.syntax import parser
    from atomc.support.files.encoding import as_source, check_size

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
    from atomc.build.pipeline import build
    from atomc.support import config, folders

    settings = config.load(project, tokenizer=tokenizer, strict=strict, jobs=jobs)
    folder = folders.source_folder(settings, src)
    return build(settings, folder, folders.output_folder(settings, folder, out))


def check(
    *paths: StrPath,
    project: StrPath | None = None,
    tokenizer: str | None = None,
    strict: bool | None = None,
    jobs: int | None = 1,
) -> "Report":
    """Check files and folders, by default the project's sources, as `atomc check` does. Nothing is written."""
    from pathlib import Path

    from atomc.build.check import check
    from atomc.support import config

    return check(config.load(project, tokenizer=tokenizer, strict=strict, jobs=jobs), [*map(Path, paths)])


def chunk(
    document: str | bytes | os.PathLike[str],
    *,
    target: int | None = None,
    max_tokens: int | None = None,
    overlap: int | None = None,
    min_tokens: int | None = None,
    adaptive: bool = False,
    max_chunks: int | None = None,
    clean: bool | None = None,
    skip: Sequence[str] = (),
    read_as: "Format | None" = None,
    tokenizer: str = "o200k_base",
) -> "list[Chunk]":
    """Split a document, as `atomc chunk` does, but without regard to `atomc.toml` or the environment.

    A `str` is the text itself, by default Markdown; `bytes` are a file's content; a `Path` names a file.
    Blank text gives no chunks. Raises `ConfigError` for bad sizes, and `AtomcError` for what cannot be read.
    """
    import io
    from pathlib import Path

    from atomc.documents.chunking import Chunking
    from atomc.documents.document import Document
    from atomc.documents.readers import finding
    from atomc.support.config import Config
    from atomc.support.diagnostics import AtomcError

    sizes = {"target": target, "max_tokens": max_tokens, "overlap": overlap, "min_tokens": min_tokens}
    flags = {"adaptive": adaptive, "max_chunks": max_chunks, "clean": clean, "skip": skip}
    chunking = Chunking.of(Config(Path(), tokenizer=tokenizer), **sizes, **flags)
    if isinstance(document, str):
        if read_as in (None, "markdown", "text") and not clean:
            return chunking.chunks(Document("<text>", document, read_as != "text"))
        document, read_as = document.encode(errors="replace"), read_as or "markdown"
    items = (
        finding.read_stream(io.BytesIO(document), "<text>", read_as)
        if isinstance(document, bytes)
        else finding.read(Path(document), read_as)
    )
    chunks: list[Chunk] = []
    for outcome in map(chunking.outcome, items):
        if errors := [it for it in outcome.diagnostics if it.severity == "error" and it.code != "no-text"]:
            raise AtomcError(*errors)
        chunks += outcome.chunks
    return chunks


def open_corpus(folder: StrPath | None = None) -> "Corpus":
    """Open a compiled folder, by default `PRIME_DIR` or the project's. Raises `ConfigError` if there is none."""
    from pathlib import Path

    from atomc.retrieval.corpus import Corpus
    from atomc.support.folders import compiled_folder

    return Corpus(compiled_folder(None if folder is None else Path(folder)))
