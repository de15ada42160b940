"""A compiled folder with a search store of its own, which is kept in the cache and follows recompiles."""

import contextlib
import os
import time
from functools import cached_property
from pathlib import Path

from atomc.documents.budget import Sizes
from atomc.documents.chunking import Chunking
from atomc.language.layout import INDEX
from atomc.models import tokens
from atomc.retrieval.compiled import Card, CompiledFolder, Listing
from atomc.retrieval.index.indexer import Indexer, Workers
from atomc.retrieval.index.prepare import Preparer
from atomc.retrieval.rank.search import Hit, Searcher, Wanted
from atomc.retrieval.store.database import Store
from atomc.retrieval.store.settings import StoreSettings
from atomc.support.config import DEFAULT_TOKENIZER
from atomc.support.diagnostics import AtomcError, Diagnostic, diagnose
from atomc.support.files.disk import cache_folder
from atomc.support.files.lock import locked
from atomc.support.files.stamps import UNKNOWN, digest, joint_stamp
from atomc.support.progress import unwatched
from atomc.support.spelling import IdSpeller, did_you_mean

#: Nearly every atom is one chunk of this size. Estimating its tokens spares a search the tokenizer.
_CHUNKING = Chunking(Sizes(max_tokens=1500, overlap=0), "estimate")
#: A build changes the folder itself, and is seen at once. A checkout or a hand's edit may not, and is seen after this.
_RECHECK_SECONDS = 5.0
#: Raise this when a release chunks or indexes atoms differently.
_INDEX_VERSION = 1


class Catalogue:
    """Use it from one thread at a time, and call `refresh` before each piece of work."""

    def __init__(self, folder: Path) -> None:
        self.folder = CompiledFolder(folder)
        self._store: Store | None = None
        self._state, self._checked, self._is_indexed = UNKNOWN, 0.0, False
        self._cards: dict[str, Card] = {}
        self.listing: Listing
        self.refresh()

    def close(self) -> None:
        if self._store:
            self._store.close()
        self._store, self._is_indexed = None, False

    def refresh(self) -> None:
        state = UNKNOWN
        with contextlib.suppress(OSError):
            state = joint_stamp([os.stat(self.folder.path), os.stat(self.folder.path / INDEX)])
        if not UNKNOWN != state == self._state:
            self.listing = self.folder.listing()
            vars(self).pop("tokenizer", None)
        elif time.monotonic() < self._checked + _RECHECK_SECONDS:
            return
        self._state, self._checked, self._is_indexed, self._cards = state, time.monotonic(), False, {}

    @cached_property
    def tokenizer(self) -> tokens.Tokenizer:
        """The one that the corpus was counted with."""
        return tokens.load(self.listing.tokenizer or DEFAULT_TOKENIZER)

    def __contains__(self, atom_id: str) -> bool:
        return atom_id in self.listing.claims

    def card(self, atom_id: str) -> Card:
        if atom_id not in self._cards:
            stored = self._is_indexed and self._stored_card(atom_id)
            self._cards[atom_id] = stored or self.folder.card(atom_id, self.listing.claims[atom_id])
        return self._cards[atom_id]

    def cards(self) -> list[Card]:
        """Every atom's, by id."""
        return [self.card(atom_id) for atom_id in sorted(self.listing.claims)]

    def named(self, name: str) -> str:
        """The id that a user means by an id, or by its part after the `/`."""
        found = [name] if name in self else [it for it in self.listing.claims if it.partition("/")[2] == name]
        if len(found) != 1:
            near = found or [it for it in self.listing.claims if it.endswith(f"-{name}")]
            hint = did_you_mean(near[0] if near else IdSpeller(self.listing.claims).suggest(name[:500]))
            message = f"{len(found)} atoms go by `{name}`" if found else f"no atom has the id `{name[:200]}`"
            raise AtomcError(diagnose("unknown-id", message, hint=hint or "a search prints the ids"))
        return found[0]

    def search(self, query: str, wanted: Wanted) -> list[Hit]:
        return Searcher(self.store()).search(query, wanted)

    def similar(self, name: str, wanted: Wanted) -> list[Hit]:
        return Searcher(self.store()).similar(self.named(name), wanted)

    def store(self) -> Store:
        """The store, up to date. A damaged one is made again, and one that cannot be kept is in memory."""
        if not self._is_indexed:
            home = cache_folder() / "search" / digest(os.fsencode(os.path.realpath(self.folder.path)))
            path = home / f"{_INDEX_VERSION}.sqlite"
            for place in (path, path, None):
                try:
                    problems = self._index(place)
                    break
                except AtomcError:
                    self.close()
                    if place is None:
                        raise
                    _clear(home)
            if problems:
                raise AtomcError(*problems)
            self._is_indexed, self._checked = True, time.monotonic()
        assert self._store
        return self._store

    def _index(self, path: Path | None) -> list[Diagnostic]:
        problems: list[Diagnostic] = []
        with locked(path.parent) if path else contextlib.nullcontext():
            if path and not self._store and not path.exists():
                _clear(path.parent)
            self._store = self._store or Store(path, create=True)
            workers = Workers(Preparer(_CHUNKING).prepare)
            Indexer(self._store, self.folder.path, problems.append, unwatched).run(
                [self.folder.path], StoreSettings(_CHUNKING), workers
            )
        return problems

    def _stored_card(self, atom_id: str) -> Card | None:
        assert self._store
        live = self._store.live()
        return live.card(atom_id) if live else None


def _clear(home: Path) -> None:
    """Remove the stores of other releases, or a damaged one."""
    with contextlib.suppress(OSError):
        for path in home.glob("*.sqlite*"):
            path.unlink()
