"""A generation's vectors in memory. numpy scans them all, which is exact, and quicker than sqlite-vec does it."""

from collections.abc import Collection, Iterator
from typing import Any

from atomc.models.embedding import Vectors
from atomc.retrieval.index.store import Generation
from atomc.support.diagnostics import ConfigError, diagnose
from atomc.support.extras import require

_PAGE = 2000


class VectorIndex:
    def __init__(self, generation: Generation) -> None:
        self.state = generation.n, generation.revision
        self._numpy = numpy = require("numpy", extra="embed", purpose="a store with vectors")
        store, n = generation.store, generation.n
        owners = store.sql.execute(f"SELECT number, document FROM chunks_{n} ORDER BY number")
        self._chunks, self._documents = numpy.fromiter(owners, (numpy.int64, 2)).T.copy()
        width = store.one(f"SELECT length(vector) / 4 FROM vectors_{n} LIMIT 1")
        self._matrix, at = numpy.empty((len(self._chunks), width), "<f4"), 0
        rows = store.sql.execute(f"SELECT vector FROM vectors_{n} ORDER BY number")
        while page := rows.fetchmany(_PAGE):
            if any(len(vector) != width * 4 for (vector,) in page):
                raise _mismatch()
            self._matrix[at : at + len(page)] = numpy.frombuffer(b"".join([it for (it,) in page]), "<f4").reshape(
                -1, width
            )
            at += len(page)

    def of_document(self, document: int) -> Vectors:
        return self._matrix[self._documents == document].mean(0)  # type: ignore[no-any-return]

    def ranked(
        self, query: Vectors, allowed: Collection[int] | None, excluded: int
    ) -> Iterator[tuple[int, int, float]]:
        """Each chunk, its document and its cosine, best first. Only as many are sorted as are asked for."""
        numpy = self._numpy
        if not len(self._chunks):
            return
        if len(query) != self._matrix.shape[1]:
            raise _mismatch()
        scores: Any = self._matrix @ query
        if allowed is not None:
            scores[~numpy.isin(self._documents, list(allowed))] = -numpy.inf
        if excluded:
            scores[self._documents == excluded] = -numpy.inf
        size, ceiling = 256, numpy.inf
        while ceiling > -numpy.inf:
            floor = numpy.partition(scores, -size)[-size] if size < len(scores) else -numpy.inf
            best = numpy.flatnonzero((scores >= floor) & (scores < ceiling) & (scores > -numpy.inf))
            best = best[numpy.argsort(-scores[best], kind="stable")]
            yield from zip(*(it[best].tolist() for it in (self._chunks, self._documents, scores)), strict=True)
            size, ceiling = size * 16, floor


def _mismatch() -> ConfigError:
    message = "the embedding model no longer gives vectors of the size that the store has"
    return ConfigError(diagnose("config", message, hint="index into a new store"))
