"""Ranking the chunks of a store: by words, by vectors, or by both."""

import posixpath
from collections.abc import Iterable, Iterator
from typing import Any, Literal, NamedTuple

from atomc.models.embedding import load_embedder
from atomc.models.embedding.embedder import Embedder, Vectors
from atomc.retrieval.index import terms
from atomc.retrieval.rank import fusion
from atomc.retrieval.rank.vectors import VectorIndex
from atomc.retrieval.store.database import Store
from atomc.retrieval.store.generation import Generation, LabelGroups
from atomc.retrieval.store.records import Scored
from atomc.support.diagnostics import AtomcError, ConfigError, diagnose
from atomc.support.extras import require

Mode = Literal["lexical", "vector", "hybrid"]

_SIMILAR_TERMS = 24


class Hit(NamedTuple):
    """A passage that was found. For an atom, the offsets are in its `full.md`."""

    id: str
    #: Higher is better. It compares only with the other scores of one search.
    score: float
    start: int
    end: int
    text: str
    page: int | None = None

    def as_json(self) -> dict[str, Any]:
        return {key: value for key, value in self._asdict().items() if value is not None}


class Wanted(NamedTuple):
    k: int = 10
    #: Whether to list chunks, and not each document's best.
    passages: bool = False
    #: A document must have one label of each group, such as `kind:rule`.
    labels: LabelGroups = ()
    #: By default, hybrid if the store has vectors.
    mode: Mode | None = None


class Searcher:
    """Each search sees the store as it was at one instant."""

    def __init__(self, store: Store, base_url: str | None = None) -> None:
        self._store = store
        self._base_url = base_url
        self._index: VectorIndex | None = None
        self._index_state: tuple[int, int] | None = None
        self._embedder: tuple[int, Embedder] | None = None

    def search(self, query: str, wanted: Wanted) -> list[Hit]:
        query = query.encode(errors="replace").decode()
        with self._store.transaction():
            if not (live := self._store.live()) or not query.strip():
                return []
            mode = self._mode(live, wanted)
            vector = None if mode == "lexical" else self._embed(live, query)
            return self._hits(live, [] if mode == "vector" else terms.query_terms(query), vector, wanted, 0)

    def similar(self, name: str, wanted: Wanted) -> list[Hit]:
        """The neighbours of a document: by its mean vector, and by its most used words."""
        with self._store.transaction():
            live = self._store.live()
            name = name.encode(errors="replace").decode()
            if not live or not (found := live.find_by_id(name) or live.find_by_id(posixpath.normpath(name))):
                raise AtomcError(diagnose("unknown-id", f"nothing has the id `{name}`", hint="a search prints the ids"))
            mode = self._mode(live, wanted)
            vector = None if mode == "lexical" else self._vectors(live).mean_of(found.number)
            words = (
                [] if mode == "vector" else terms.query_terms(live.content(found.number).document.text)[:_SIMILAR_TERMS]
            )
            return self._hits(live, words, vector, wanted, found.number)

    def _mode(self, live: Generation, wanted: Wanted) -> Mode:
        has_vectors = live.settings.model is not None
        if wanted.mode in ("vector", "hybrid") and not has_vectors:
            raise ConfigError(
                diagnose("config", "there are no vectors to search", hint="`atomc index --embed` adds them")
            )
        if has_vectors and wanted.mode != "lexical":
            require("numpy", extra="embed", purpose="searching a store's vectors, unless with `--mode lexical`,")
        return wanted.mode or ("hybrid" if has_vectors else "lexical")

    def _embed(self, live: Generation, query: str) -> Vectors:
        if not self._embedder or self._embedder[0] != live.number:
            model = live.settings.model
            assert model
            self._embedder = live.number, load_embedder(model, self._base_url)
        return self._embedder[1].query(query[: terms.LONGEST_QUERY])

    def _vectors(self, live: Generation) -> VectorIndex:
        if not self._index or self._index_state != (live.number, live.revision):
            self._index = None  # The old matrix goes before the new one comes.
            self._index, self._index_state = VectorIndex(live), (live.number, live.revision)
        return self._index

    def _hits(
        self, live: Generation, words: list[str], vector: "Vectors | None", wanted: Wanted, excluded: int
    ) -> list[Hit]:
        is_fused = bool(words) and vector is not None
        least = fusion.DEPTH if is_fused or wanted.passages else 0
        sources = [_by_words(live, words, wanted.labels, wanted.k + least)] if words else []
        if vector is not None:
            sources.append(self._vectors(live).ranked(vector, live.labelled(wanted.labels) if wanted.labels else None))
        rankings = [_enough((it for it in source if it.document != excluded), wanted, least) for source in sources]
        ranking = fusion.fuse(*rankings) if is_fused else [ranked for only in rankings for ranked in only]
        best = _enough(fusion.boost_neighbours(ranking) if wanted.passages else ranking, wanted, 0)
        chunks = ((live.chunk(it.chunk), it.score) for it in best)
        return [Hit(it.document_id, float(f"{score:.6g}"), it.start, it.end, it.text, it.page) for it, score in chunks]


def _by_words(live: Generation, words: list[str], labels: LabelGroups, k: int) -> Iterator[Scored]:
    """Yield the chunks by BM25. Most searches need only the first few, so the rest are ranked on demand."""
    limit = min(4 * k + 40, 2**40)
    first = list(live.matches(words, labels, limit))
    yield from first
    if len(first) == limit:
        yield from live.matches(words, labels, offset=limit)


def _enough(ranking: Iterable[Scored], wanted: Wanted, least: int) -> list[Scored]:
    """The first `least` of a ranking, and then the best of further documents until there are `k`."""
    kept: list[Scored] = []
    seen: set[int] = set()
    for ranked in ranking:
        key = ranked.chunk if wanted.passages else ranked.document
        if len(kept) < least or key not in seen:
            kept.append(ranked)
            seen.add(key)
        if len(kept) >= least and len(seen) >= wanted.k:
            break
    return kept
