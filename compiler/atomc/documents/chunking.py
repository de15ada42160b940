"""Documents to chunks: one at a time, or many through an executor."""

import io
import os
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from atomc.documents.budget import ADAPTIVE, ADAPTIVE_LARGEST, Budget, Sizes
from atomc.documents.chunker import Chunker, Span, TooSmallError
from atomc.documents.document import Chunk, Document, Format, Raw
from atomc.documents.readers import finding
from atomc.documents.readers.loading import Loader
from atomc.models import tokens
from atomc.support.config import Config, checked
from atomc.support.diagnostics import AtomcError, Diagnostic, diagnose
from atomc.support.text.blocks import Block, blocks_of, with_lf
from atomc.support.text.source import Source

_WINDOW = 200_000


class Outcome(NamedTuple):
    """What became of one document. One that failed has no chunks, and an error."""

    chunks: list[Chunk]
    diagnostics: list[Diagnostic]
    #: The characters that each cleaning step removed, and the `attachments` that were passed over.
    tally: Counter[str]


class Chunking(NamedTuple):
    """All that decides how documents are cut. It is plain data, so that workers can have it."""

    sizes: Sizes
    tokenizer: str
    adaptive: bool = False
    max_chunks: int | None = None
    clean: bool | None = None
    skip: tuple[str, ...] = ()
    forced_format: Format | None = None

    @classmethod
    def of(cls, config: Config, **flags: Any) -> "Chunking":
        """The configured settings under `flags`, which have the names of the command's options."""
        configured = Sizes(config.chunk_target, config.chunk_max_tokens, config.chunk_overlap, config.chunk_min_tokens)
        config = replace(config, **checked({f"chunk_{name}": value for name, value in flags.items() if value != ()}))
        sizes = Sizes(*map(flags.get, Sizes._fields)).over(configured)
        sizes.budget()
        others = config.chunk_adaptive, config.chunk_max_chunks, config.chunk_clean, tuple(config.chunk_skip)
        return cls(sizes, config.tokenizer, *others, flags.get("read_as"))

    def or_else(self, other: "Chunking") -> "Chunking":
        """These settings, with the other's wherever one is at its default."""
        usual, sizes = Chunking(Sizes(), self.tokenizer), self.sizes.over(other.sizes)
        sizes.budget()
        values = zip(self, usual, other, strict=True)
        return Chunking._make(theirs if own == default else own for own, default, theirs in values)._replace(
            sizes=sizes
        )

    @property
    def count(self) -> Callable[[str], int]:
        return _tokenizer(self.tokenizer).count

    def budget(self, text: str) -> Budget:
        if not self.adaptive:
            return self.sizes.budget()
        total, count = 0, self.count
        for at in range(0, len(text), _WINDOW):
            if (total := total + count(text[at : at + _WINDOW])) > ADAPTIVE[-1][0]:
                break
        return self.sizes.within(next((size for most, size in ADAPTIVE if total <= most), ADAPTIVE_LARGEST)).budget()

    def spans(self, document: Document, blocks: Sequence[Block], budget: Budget) -> Iterator[Span]:
        try:
            yield from Chunker(document.text, blocks, budget, _tokenizer(self.tokenizer), document.subject).spans()
        except TooSmallError as error:
            place = Source(document.source, with_lf(document.text)).place(error.offset, error.offset)
            place = place._replace(end_column=place.column)
            raise AtomcError(diagnose("maximum-too-small", str(error), place, hint="raise `--max-tokens`")) from None

    def chunks(self, document: Document) -> list[Chunk]:
        source, text, message_id, pages = document.source, document.text, document.message_id, document.pages
        spans = self.spans(document, structure(document), self.budget(text))
        kept = list(islice(spans, self.max_chunks and self.max_chunks + 1))
        is_cut = len(kept) > (self.max_chunks or len(kept))

        def page(offset: int) -> int | None:
            return bisect_right(pages, offset) or None

        return [
            Chunk(source, at, start, end, text[start:end], context, size, page(start), message_id, is_cut)
            for at, (start, end, context, size) in enumerate(kept[: self.max_chunks])
        ]

    def outcome(self, item: Raw | Diagnostic) -> Outcome:
        if isinstance(item, Diagnostic):
            return Outcome([], [item], Counter())
        loader = Loader(self.clean, self.skip)
        try:
            return Outcome(self.chunks(loader.load(item)), loader.notes, loader.tally)
        except AtomcError as error:
            return Outcome([], list(error.diagnostics), Counter())

    def outcomes(self, items: Sequence[Raw | Diagnostic]) -> list[Outcome]:
        return [self.outcome(item) for item in items]


_tokenizer = cache(tokens.load)


def chunk_document(document: str | bytes | os.PathLike[str], *, tokenizer: str, **flags: Any) -> list[Chunk]:
    """Chunk a text, a file's bytes or a file, ignoring `atomc.toml` and the environment.

    `flags` are the other arguments of `atomc.chunk`. Blank text gives no chunks; any other failure raises `AtomcError`.
    """
    chunking = Chunking.of(Config(Path(), tokenizer=tokenizer), **flags)
    read_as = chunking.forced_format
    if isinstance(document, str):
        if read_as in (None, "markdown", "text") and not chunking.clean:
            return chunking.chunks(Document("<text>", document, is_markdown=read_as != "text"))
        document, read_as = document.encode(errors="replace"), read_as or "markdown"
    if isinstance(document, bytes):
        items = finding.read_stream(io.BytesIO(document), "<text>", read_as)
    else:
        items = finding.read(Path(document), read_as)
    chunks: list[Chunk] = []
    for outcome in map(chunking.outcome, items):
        if errors := [it for it in outcome.diagnostics if it.severity == "error" and it.code != "no-text"]:
            raise AtomcError(*errors)
        chunks += outcome.chunks
    return chunks


def structure(document: Document) -> list[Block]:
    """A document's blocks. None runs over the end of a page."""
    text, blocks = with_lf(document.text), []
    for start, end in pairwise([*(document.pages or [0]), len(text)]):
        if page := blocks_of(text, markdown=document.is_markdown, start=start, end=end):
            page[0].opens = True
            blocks += page
    if "\f" in document.text:
        for before, block in pairwise(blocks):
            block.opens |= "\f" in document.text[before.end : block.start]
    return blocks
