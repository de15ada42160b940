"""A document made ready for a store: chunked, and perhaps embedded. This is the part that workers do."""

import json
import zlib
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from atomc.documents.chunking import Chunking
from atomc.documents.document import Chunk, Document, Raw
from atomc.documents.readers.loading import Loader
from atomc.models.embedding import EmbeddingModel, embedder
from atomc.retrieval.compiled import Card
from atomc.retrieval.index.terms import hidden_terms
from atomc.support.diagnostics import AtomcError, Diagnostic


class Item(NamedTuple):
    """Something to index: bytes that are still to be read, or a text, with its card if it is an atom's."""

    #: The file or compiled folder that it is from, as a path from the store's folder.
    path: str
    #: Changes when its content does.
    digest: str
    content: Raw | Document
    card: Card | None = None
    #: Its id, if that is known already.
    id: str = ""

    @property
    def size(self) -> int:
        return len(self.content.data if isinstance(self.content, Raw) else self.content.text)


class Row(NamedTuple):
    start: int
    end: int
    page: int | None
    #: The columns that are searched, from the weightiest.
    title: str
    lead: str
    text: str
    title_terms: str
    terms: str


class Entry(NamedTuple):
    """A document as a store takes it. One that failed has no rows, and an error."""

    path: str
    digest: str
    id: str = ""
    card: Card | None = None
    #: The `Document`, packed, so that another model's generation can be made without the file.
    packed: bytes = b""
    rows: Sequence[Row] = ()
    vectors: Sequence[bytes] = ()
    diagnostics: Sequence[Diagnostic] = ()
    tally: Counter[str] | None = None
    is_truncated: bool = False


def packed(document: Document) -> bytes:
    return zlib.compress(json.dumps(document._asdict()).encode(), 1)


def unpacked(data: bytes) -> Document:
    stored = json.loads(zlib.decompress(data))
    return Document(**stored | {"pages": tuple(stored["pages"])})


class Running(NamedTuple):
    """How an embedding model is run. None of it changes a vector."""

    base_url: str | None = None
    batch_size: int = 32
    threads: int = 0


class Preparing(NamedTuple):
    """Plain data, so that it can be sent to a worker."""

    chunking: Chunking
    model: EmbeddingModel | None
    running: Running

    def entries(self, items: Sequence[Item]) -> list[Entry]:
        texts: list[str] = []
        entries = [self._entry(item, texts) for item in items]
        if not self.model or not texts:
            return entries
        base_url, batch_size, threads = self.running
        vectors = iter(embedder(self.model, base_url, threads).passages(texts, batch_size))
        return [entry._replace(vectors=[next(vectors).tobytes() for _ in entry.rows]) for entry in entries]

    def _entry(self, item: Item, texts: list[str]) -> Entry:
        """Adds to `texts` what is to be embedded."""
        loader, card = Loader(self.chunking.clean, self.chunking.skip), item.card
        try:
            document = loader.load(item.content) if isinstance(item.content, Raw) else item.content
            chunks = self.chunking.chunks(document)
        except AtomcError as error:
            return Entry(item.path, item.digest, diagnostics=error.diagnostics)
        rows = [_row(chunk, card, "" if chunk.index else document.envelope) for chunk in chunks]
        texts += [chunk.context + chunk.text for chunk in chunks]
        in_mailbox = isinstance(item.content, Raw) and item.content.line
        name = item.id or (f"{document.source}#{document.message_id}" if in_mailbox else document.source)
        is_truncated = any(chunk.truncated for chunk in chunks[:1])
        return Entry(
            item.path, item.digest, name, card, packed(document), rows, (), loader.notes, loader.tally, is_truncated
        )


def _row(chunk: Chunk, card: Card | None, envelope: str) -> Row:
    title, lead = "", chunk.context.removeprefix("Subject: ")
    if card:
        title, lead = " ".join([card.name, card.id.partition("/")[2].removeprefix(card.kind), *card.tags]), card.claim
    hidden = hidden_terms(title), f"{hidden_terms(f'{lead} {chunk.text} {envelope}')} {envelope}".strip()
    return Row(chunk.start, chunk.end, chunk.page, title, lead, chunk.text, *hidden)
