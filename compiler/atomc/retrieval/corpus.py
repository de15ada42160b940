"""A compiled corpus, as the Python API and the MCP server offer it."""

import contextlib
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Self

from atomc.language.entry import LEVELS
from atomc.retrieval.catalogue import Catalogue
from atomc.retrieval.filters import labels
from atomc.retrieval.pack.context import Context, context
from atomc.retrieval.rank.search import Hit, Wanted
from atomc.support.diagnostics import ConfigError, diagnose

Names = str | Iterable[str]


class Corpus:
    """A compiled folder. It follows recompiles, and threads may share it. Close it, or use it in a `with`."""

    def __init__(self, folder: Path) -> None:
        self._catalogue = Catalogue(folder)
        self._lock = threading.RLock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            self._catalogue.close()

    def search(self, query: str, k: int = 10, *, kind: Names = (), domain: Names = (), tag: Names = ()) -> list[Hit]:
        """The `k` best atoms, each with its best passage of `full.md`."""
        _require(type(k) is int and k > 0, "`k` must be a whole number of at least 1")
        with self._current() as catalogue:
            return catalogue.search(query, Wanted(k, labels=labels(kind=kind, domain=domain, tag=tag)))

    def context(
        self, task: str, budget: int, *, when: Names = (), kind: Names = (), domain: Names = (), tag: Names = ()
    ) -> Context:
        """The knowledge for a task, in at most `budget` tokens. `when` has the `KEY:VALUE` conditions that hold."""
        _require(type(budget) is int and budget >= 0, "`budget` must be a whole number of tokens")
        conditions = [when] if isinstance(when, str) else list(when)
        with self._current() as catalogue:
            return context(catalogue, task, budget, conditions, labels(kind=kind, domain=domain, tag=tag))

    def show(self, id: str, level: str = "full") -> str:
        """One projection of an atom. Raises `AtomcError` if there is no such atom."""
        _require(level in LEVELS, f"`level` must be one of {', '.join(LEVELS)}")
        with self._current() as catalogue:
            return catalogue.folder.text(catalogue.named(id), level)

    @contextlib.contextmanager
    def _current(self) -> Iterator[Catalogue]:
        with self._lock:
            self._catalogue.refresh()
            yield self._catalogue


def _require(holds: bool, message: str) -> None:
    if not holds:
        raise ConfigError(diagnose("config", message))
