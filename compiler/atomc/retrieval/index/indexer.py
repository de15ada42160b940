"""Bringing a store up to date. Each batch is one transaction, so a killed run loses only the batches in flight."""

import contextlib
import hashlib
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from atomc.documents.document import Document, Format
from atomc.documents.readers import finding
from atomc.language.layout import INDEX
from atomc.retrieval.compiled import Card, CompiledFolder
from atomc.retrieval.index.records import Entry, Item, Preparing, Running, unpacked
from atomc.retrieval.index.settings import Settings
from atomc.retrieval.index.store import Generation, Store
from atomc.support.diagnostics import AtomcError, Diagnostic
from atomc.support.files.disk import shown
from atomc.support.files.stamps import UNKNOWN, settle, stamp
from atomc.support.progress import Progress
from atomc.support.workers import executors

_PAGE = 500


class Workers(NamedTuple):
    executor: Executor
    in_flight: int
    running: Running = Running()


class Indexer:
    """`counts` has the documents that were `added`, `changed`, `unchanged`, `removed`, `truncated` and `failed`."""

    def __init__(self, store: Store, home: Path, report: Callable[[Diagnostic], None], progress: Progress) -> None:
        """Paths are kept from `home`, the store's folder, so that the two can move together."""
        self._store = store
        self._sql = store.sql
        self._home = os.path.realpath(home)
        self._report = report
        self._progress = progress
        self._target: Generation
        self.counts: Counter[str] = Counter()
        self.removed: Counter[str] = Counter()
        self.passed_over: list[Path] = []

    def run(self, paths: Sequence[Path], settings: Settings, workers: Workers) -> int:
        """Returns how many documents the store then has."""
        store, chunking = self._store, settings.fitted()
        preparing = Preparing(chunking, settings.model, workers.running)
        with store.transaction(writes=True):
            self._target, live = store.generation_for(settings), store.live()
            # What this run has met is kept by SQLite, so that memory does not grow with it.
            for table in ("met (document INTEGER PRIMARY KEY)", "visited (path PRIMARY KEY, stamp, is_spared)"):
                self._sql.execute(f"DROP TABLE IF EXISTS temp.{table.split()[0]}")
                self._sql.execute(f"CREATE TEMP TABLE {table}")
        named = [self._key(path) for path in paths]
        self._index(self._items(paths, chunking.forced_format), preparing, workers)
        assert live
        if live.n != self._target.n:
            self._index(self._carried_over(live, named), preparing, workers)
        with store.transaction(writes=True):
            self._sweep(named, is_new=live.n != self._target.n)
            if live.n != self._target.n:
                store.switch_to(self._target)
            return self._target.count()

    def _key(self, path: Path) -> str:
        real = os.path.join(os.path.realpath(path.parent), path.name) if path.is_file() else os.path.realpath(path)
        return finding.STDIN if str(path) == "-" else _storable(os.path.relpath(real, self._home).replace(os.sep, "/"))

    def _index(self, items: Iterable[Item], preparing: Preparing, workers: Workers) -> None:
        batches = executors.by_size(items, lambda item: item.size)
        results = executors.results(workers.executor, preparing.entries, batches, workers.in_flight)
        with self._store.explained(), contextlib.closing(results):
            for entries in results:
                with self._store.transaction(writes=True):
                    for entry in entries:
                        self._put(entry)
                    self._target.note_change()
                self._show()

    def _show(self) -> None:
        self._progress("Documents", self.counts["added"] + self.counts["changed"] + self.counts["unchanged"], None)

    def _items(self, paths: Sequence[Path], forced: Format | None) -> Iterator[Item]:
        for found in finding.files_in(paths, self.passed_over, [INDEX]):
            if isinstance(found, Diagnostic):
                self._fail(self._key(Path(found.file)), [found])
            elif found.is_dir():
                yield from self._atoms(found)
            elif not found.name.endswith(("-wal", "-shm", "-lock")) and shown(found) != self._store.name:
                yield from self._file(found, forced)

    def _file(self, path: Path, forced: Format | None) -> Iterator[Item]:
        key, n, now = self._key(path), self._target.n, UNKNOWN
        with contextlib.suppress(OSError):
            if key != finding.STDIN:
                now = stamp(status := path.stat())
                settle(status.st_ctime_ns)
        if UNKNOWN != now == self._store.one(f"SELECT stamp FROM files_{n} WHERE path = ?", key):
            self._visit(key, now, is_spared=True)
            self.counts["unchanged"] += self._store.one(f"SELECT count(*) FROM documents_{n} WHERE path = ?", key)
            return
        self._visit(key, now)
        self._sql.execute(f"DELETE FROM files_{n} WHERE path = ?", (key,))
        for raw in finding.read(path, forced):
            if isinstance(raw, Diagnostic):
                self._fail(key, [raw], is_spared=path.exists())
            elif not self._has(key, digest := hashlib.sha256(raw.data).hexdigest()[:32]):
                yield Item(key, digest, raw._replace(source=_storable(raw.source)))

    def _atoms(self, path: Path) -> Iterator[Item]:
        key = self._key(path)
        self._visit(key, UNKNOWN)
        try:
            folder = CompiledFolder(path)
            for atom_id, claim in folder.listing().claims.items():
                now = folder.stamp(atom_id)
                if now == UNKNOWN or not self._has(key, f"{atom_id} {now}"):
                    document = Document(atom_id, folder.text(atom_id, "full"))
                    item = Item(key, f"{atom_id} {now}", document, folder.card(atom_id, claim), atom_id)
                    yield from () if self._is_same_atom(item) else [item]
        except AtomcError as error:
            self._fail(key, error.diagnostics)

    def _is_same_atom(self, item: Item) -> bool:
        """A checkout gives a file a new stamp and no more, which is no reason to embed it again."""
        n = self._target.n
        found = self._sql.execute(
            f"SELECT card, packed FROM documents_{n} WHERE id = ? AND path = ?", (item.id, item.path)
        ).fetchone()
        if not found or (found[0] and Card.from_text(found[0])) != item.card or unpacked(found[1]) != item.content:
            return False
        self._sql.execute(f"UPDATE documents_{n} SET digest = ? WHERE id = ?", (item.digest, item.id))
        return self._has(item.path, item.digest)

    def _has(self, key: str, digest: str) -> bool:
        query = f"SELECT number FROM documents_{self._target.n} WHERE path = ? AND digest = ?"
        if number := self._store.one(query, key, digest):
            self.counts["unchanged"] += self._sql.execute("INSERT OR IGNORE INTO met VALUES (?)", (number,)).rowcount
            self._show()
        return bool(number)

    def _visit(self, key: str, stamped: int, *, is_spared: bool = False) -> None:
        """A spared path keeps its documents, although this run does not meet them."""
        self._sql.execute("REPLACE INTO visited VALUES (?, ?, ?)", (key, stamped, is_spared))

    def _fail(self, key: str, diagnostics: Sequence[Diagnostic], *, is_spared: bool = True) -> None:
        self.counts["failed"] += 1
        self._visit(
            key,
            UNKNOWN,
            is_spared=is_spared or bool(self._store.one("SELECT is_spared FROM visited WHERE path = ?", key)),
        )
        for found in diagnostics:
            self._report(found)

    def _put(self, entry: Entry) -> None:
        if not entry.id:
            # A file that cannot be read today keeps what it had. One message's failure says nothing of the others.
            first = entry.diagnostics[0]
            self._fail(entry.path, entry.diagnostics, is_spared=first.code != "no-text" and first.line == 1)
            return
        if self._has(entry.path, entry.digest):
            return
        holder = f"SELECT number FROM documents_{self._target.n} WHERE id = ?"
        earlier = self._store.one(holder, entry.id)
        if earlier and self._is_another(earlier, entry):
            entry = entry._replace(
                id=f"{entry.id}~{hashlib.sha256((entry.path + entry.digest).encode()).hexdigest()[:8]}"
            )
            earlier = self._store.one(holder, entry.id)
        if earlier:
            self._target.remove(earlier)
        self._sql.execute("INSERT INTO met VALUES (?)", (self._target.add(entry),))
        self.counts.update(["changed" if earlier else "added", *["truncated"] * entry.is_truncated])
        self.removed.update(entry.tally or ())
        for note in entry.diagnostics:
            self._report(note)

    def _is_another(self, number: int, entry: Entry) -> bool:
        """Whether a document with the same id is not an earlier state of this one: messages may share an id."""
        query = f"SELECT path != ? OR number IN met FROM documents_{self._target.n} WHERE number = ?"
        return bool(self._store.one(query, entry.path, number))

    def _unmet(self, generation: Generation, columns: str) -> Iterator[tuple[Any, ...]]:
        """Each document's number, path and `columns`, a page at a time. Of the target, those that were not met."""
        last, unmet = 0, "AND number NOT IN met" * (generation.n == self._target.n)
        query = f"""SELECT number, path, {columns} FROM documents_{generation.n}
            WHERE number > ? {unmet} ORDER BY number LIMIT {_PAGE}"""
        while page := self._sql.execute(query, (last,)).fetchall():
            yield from page
            last = page[-1][0]

    def _stays(self, key: str, named: Sequence[str]) -> bool:
        """Whether a path's documents are kept without being met: it is unchanged, failed, or was not named."""
        above = [key, *map(str, PurePosixPath(key).parents)]
        marks = ", ".join("?" * len(above))
        if self._store.one(f"SELECT max(is_spared) FROM visited WHERE path IN ({marks})", *above):
            return True
        path = Path(self._home, key)
        is_asked = any(
            key == name or Path(os.path.normpath(path)).is_relative_to(os.path.normpath(Path(self._home, name)))
            for name in named
        )
        # A missing folder may only be unmounted.
        return not is_asked and (key == finding.STDIN or path.exists() or not path.parent.exists())

    def _carried_over(self, live: Generation, named: Sequence[str]) -> Iterator[Item]:
        """A new generation gets, from their stored text, the documents that this run did not read."""
        stays = lru_cache(64)(lambda key: self._stays(key, named))
        for number, key, digest, name in self._unmet(live, "digest, id"):
            if stays(key) and not self._has(key, digest):
                card, packed = self._sql.execute(
                    f"SELECT card, packed FROM documents_{live.n} WHERE number = ?", (number,)
                ).fetchone()
                is_read = self._store.one("SELECT stamp != 0 FROM visited WHERE path = ?", key)
                yield from (
                    () if is_read else [Item(key, digest, unpacked(packed), card and Card.from_text(card), name)]
                )

    def _sweep(self, named: Sequence[str], *, is_new: bool) -> None:
        stays, n = lru_cache(64)(lambda key: self._stays(key, named)), self._target.n
        for number, key, _ in self._unmet(self._target, "NULL"):
            if not stays(key) or (is_new and not self._store.one("SELECT stamp != 0 FROM visited WHERE path = ?", key)):
                self._target.remove(number)
                self._sql.execute(f"DELETE FROM files_{n} WHERE path = ?", (key,))
                self.counts["removed"] += 1
        self._sql.execute(f"REPLACE INTO files_{n} SELECT path, stamp FROM visited WHERE stamp != 0 AND NOT is_spared")
        if self.counts["removed"]:
            self._target.note_change()


def _storable(name: str) -> str:
    """A file's name need not be Unicode."""
    return name.encode(errors="backslashreplace").decode()
