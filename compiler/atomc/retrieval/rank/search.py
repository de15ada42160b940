"""Ranking the chunks of a store: by words, by vectors, or by both."""

import posixpath
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal, NamedTuple

from atomc.models.embedding import Embedder, Vectors, embedder
from atomc.retrieval.filters import allowed_documents
from atomc.retrieval.index import terms
from atomc.retrieval.index.records import unpacked
from atomc.retrieval.index.store import Generation, Store
from atomc.retrieval.rank import fusion
from atomc.retrieval.rank.fusion import Ranked
from atomc.retrieval.rank.vectors import VectorIndex
from atomc.support.diagnostics import AtomcError, ConfigError, diagnose
from atomc.support.extras import require

Mode = Literal["lexical", "vector", "hybrid"]

#: Of the title, the lead, the text, and the hidden terms of the title and of the rest.
_WEIGHTS = "3, 2, 1, 3, 1"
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
    labels: Sequence[Sequence[str]] = ()
    #: By default, hybrid if the store has vectors.
    mode: Mode | None = None


def ranked_matches(n: int, allowed: str) -> str:
    """A query for each matching `chunk` and its `rank`, lowest best. It takes the words, then `allowed`'s values."""
    query = f"SELECT rowid AS chunk, bm25(words_{n}, {_WEIGHTS}) AS rank FROM words_{n} WHERE words_{n} MATCH ?"
    if allowed:
        # The `+` keeps SQLite from running the whole match again for each row.
        query += f" AND +rowid IN (SELECT number FROM chunks_{n} WHERE document IN ({allowed}))"
    return query


class Searcher:
    """Each search sees the store as it was at one instant."""

    def __init__(self, store: Store, base_url: str | None = None) -> None:
        self._store = store
        self._base_url = base_url
        self._index: VectorIndex | None = None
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
            query = f"SELECT number, packed FROM documents_{live.n} WHERE id IN (?, ?)" if live else ""
            name = name.encode(errors="replace").decode()
            if not live or not (found := self._store.sql.execute(query, (name, posixpath.normpath(name))).fetchone()):
                raise AtomcError(diagnose("unknown-id", f"nothing has the id `{name}`", hint="a search prints the ids"))
            mode = self._mode(live, wanted)
            vector = None if mode == "lexical" else self._vectors(live).of_document(found[0])
            words = [] if mode == "vector" else terms.query_terms(unpacked(found[1]).text)[:_SIMILAR_TERMS]
            return self._hits(live, words, vector, wanted, found[0])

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
        if not self._embedder or self._embedder[0] != live.n:
            model = live.settings.model
            assert model
            self._embedder = live.n, embedder(model, self._base_url)
        return self._embedder[1].query(query[: terms.LONGEST_QUERY])

    def _vectors(self, live: Generation) -> VectorIndex:
        if not self._index or self._index.state != (live.n, live.revision):
            self._index = None  # The old matrix goes before the new one comes.
            self._index = VectorIndex(live)
        return self._index

    def _hits(
        self, live: Generation, words: list[str], vector: "Vectors | None", wanted: Wanted, excluded: int
    ) -> list[Hit]:
        n, sql = live.n, self._store.sql
        allowed, values = allowed_documents(n, wanted.labels)
        is_fused = bool(words) and vector is not None
        least = fusion.DEPTH if is_fused or wanted.passages else 0
        rankings = (
            [_enough(self._lexical(n, words, allowed, values, excluded, wanted.k + least), wanted, least)]
            if words
            else []
        )
        if vector is not None:
            documents = {number for (number,) in sql.execute(allowed, values)} if allowed else None
            rankings.append(_enough(self._vectors(live).ranked(vector, documents, excluded), wanted, least))
        ranking = fusion.fused(*rankings) if is_fused else [ranked for only in rankings for ranked in only]
        best = _enough(fusion.with_neighbours(ranking) if wanted.passages else ranking, wanted, 0)
        query = f"""SELECT id, start, end, text, page FROM chunks_{n} c JOIN texts_{n} USING (number)
            JOIN documents_{n} d ON d.number = document WHERE c.number = ?"""
        rows = ((sql.execute(query, (chunk,)).fetchone(), score) for chunk, _, score in best)
        return [Hit(row[0], float(f"{score:.6g}"), *row[1:]) for row, score in rows]

    def _lexical(
        self, n: int, words: list[str], allowed: str, values: list[str], excluded: int, k: int
    ) -> Iterator[Ranked]:
        """Most searches need only the first few. If one long document fills those, all the rest are ranked."""
        matches = ranked_matches(n, allowed)
        first = min(4 * k + 40, 2**40)
        for limit, offset in ((first, 0), (-1, first)):
            query = f"""SELECT chunk, (SELECT document FROM chunks_{n} WHERE number = chunk), -rank
                FROM ({matches} ORDER BY 2, 1 LIMIT {limit} OFFSET {offset}) ORDER BY rank, chunk"""
            count = 0
            for count, row in enumerate(self._store.sql.execute(query, [terms.any_of(words), *values]), 1):  # noqa: B007
                yield from [row] if row[1] != excluded else ()
            if count < first:
                return


def _enough(ranking: Iterable[Ranked], wanted: Wanted, least: int) -> list[Ranked]:
    """The first `least` of a ranking, and then the best of further documents until there are `k`."""
    kept: list[Ranked] = []
    seen: set[int] = set()
    for ranked in ranking:
        key = ranked[0] if wanted.passages else ranked[1]
        if len(kept) < least or key not in seen:
            kept.append(ranked)
            seen.add(key)
        if len(kept) >= least and len(seen) >= wanted.k:
            break
    return kept
