"""The search store: one SQLite file, with a set of tables for each generation.

A generation is all the documents, chunked and embedded in one way. One is live. Another may be
under way beside it, and takes its place in one transaction.
"""

import contextlib
import re
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from atomc.retrieval.index.records import Entry
from atomc.retrieval.index.settings import Settings
from atomc.support import formats
from atomc.support.diagnostics import AtomcError, ConfigError, Place, diagnose
from atomc.support.files.disk import shown

_APPLICATION_ID = int.from_bytes(b"atmc")
_PATIENCE_SECONDS = 60
_SEARCHED = "title, lead, text, title_terms, terms"

_SCHEMA = (
    """CREATE TABLE generations (
        number INTEGER PRIMARY KEY AUTOINCREMENT, settings TEXT NOT NULL,
        is_live INTEGER NOT NULL DEFAULT 0, revision INTEGER NOT NULL DEFAULT 0)""",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {formats.SEARCH_STORE}",
)
_GENERATION = {
    "files": "TABLE files_{n} (path TEXT PRIMARY KEY, stamp INTEGER NOT NULL) WITHOUT ROWID",
    "documents": """TABLE documents_{n} (number INTEGER PRIMARY KEY AUTOINCREMENT,
        id TEXT NOT NULL UNIQUE, path TEXT NOT NULL, digest TEXT NOT NULL, card TEXT, packed BLOB NOT NULL)""",
    "labels": "TABLE labels_{n} (document INTEGER, label TEXT, PRIMARY KEY (document, label)) WITHOUT ROWID",
    # Ranking reads only a chunk's owner and its vector, so those are kept apart from its text.
    "chunks": "TABLE chunks_{n} (number INTEGER PRIMARY KEY, document INTEGER NOT NULL, start, end, page)",
    "texts": f"TABLE texts_{{n}} (number INTEGER PRIMARY KEY, {_SEARCHED})",
    "vectors": "TABLE vectors_{n} (number INTEGER PRIMARY KEY, vector BLOB NOT NULL)",
    "words": f"""VIRTUAL TABLE words_{{n}} USING fts5 ({_SEARCHED}, content = texts_{{n}}, content_rowid = number,
        tokenize = 'porter unicode61 remove_diacritics 2')""",
}
_INDEXES = (
    "INDEX by_path_{n} ON documents_{n} (path, digest)",
    "INDEX by_label_{n} ON labels_{n} (label)",
    "INDEX by_document_{n} ON chunks_{n} (document)",
)


class Store:
    """`path` is None for one in memory. Use it from one thread at a time."""

    def __init__(self, path: Path | None, *, create: bool = False) -> None:
        self.name = shown(path) if path else "the store"
        if path and not create and not path.is_file():
            raise ConfigError(diagnose("config", f"there is no store {self.name}", hint="`atomc index` makes one"))
        with self.explained():
            if path and create:
                path.parent.mkdir(parents=True, exist_ok=True)
            self.sql = _connect(path)
            try:
                self._prepare(create)
            except BaseException:
                self.close()
                raise

    def close(self) -> None:
        self.sql.close()

    def _prepare(self, create: bool) -> None:
        def is_blank() -> bool:
            return create and not self.one("SELECT count(*) FROM sqlite_master")

        if is_blank():
            # With a write-ahead log, searches go on while a run writes.
            self.sql.execute("PRAGMA journal_mode = WAL")
            with self.transaction(writes=True):
                for statement in _SCHEMA if is_blank() else ():
                    self.sql.execute(statement)
        if self.one("PRAGMA application_id") != _APPLICATION_ID:
            raise ConfigError(diagnose("config", "this file is not a search store of atomc's", Place(self.name)))
        formats.refuse_newer(self.one("PRAGMA user_version"), formats.SEARCH_STORE, Place(self.name))
        self.sql.execute("PRAGMA synchronous = NORMAL")

    def one(self, query: str, *values: object) -> int:
        """The number that a query gives, or 0 if it gives none."""
        return int((self.sql.execute(query, values).fetchone() or [0])[0] or 0)

    @contextlib.contextmanager
    def transaction(self, *, writes: bool = False) -> Iterator[None]:
        with self.explained():
            self.sql.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
            try:
                yield
                self.sql.commit()
            finally:
                self.sql.rollback()

    @contextlib.contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.OperationalError, OSError) as error:
            raise AtomcError(diagnose("unwritable", f"cannot use this store: {error}", Place(self.name))) from error
        except sqlite3.DatabaseError as error:
            message = f"this file is not a search store, or is damaged: {error}"
            raise ConfigError(diagnose("config", message, Place(self.name))) from error

    def live(self) -> "Generation | None":
        found = self.sql.execute("SELECT number, settings, revision FROM generations WHERE is_live").fetchone()
        return found and Generation(self, *found)

    def generation_for(self, settings: Settings) -> "Generation":
        """The one with these settings, or a new one in place of any other that is under way. The first is live."""
        text, known = settings.as_text(), self.sql.execute("SELECT number, settings FROM generations").fetchall()
        # They are compared as values, since an earlier release may have written fewer keys.
        if not (number := next((number for number, it in known if Settings.from_text(it) == settings), 0)):
            self._drop("NOT is_live")
            self.sql.execute("INSERT INTO generations (settings, is_live) VALUES (?, ?)", (text, not self.live()))
            number = self.one("SELECT max(number) FROM generations")
            for definition in (*_GENERATION.values(), *_INDEXES):
                self.sql.execute("CREATE " + definition.format(n=number))
        return Generation(self, number, text, 0)

    def switch_to(self, generation: "Generation") -> None:
        self._drop(f"number != {generation.n}")
        self.sql.execute("UPDATE generations SET is_live = 1")

    def _drop(self, condition: str) -> None:
        for (number,) in self.sql.execute(f"SELECT number FROM generations WHERE {condition}").fetchall():
            for table in reversed(_GENERATION):
                self.sql.execute(f"DROP TABLE {table}_{int(number)}")
            self.sql.execute("DELETE FROM generations WHERE number = ?", (number,))


def _connect(path: Path | None) -> sqlite3.Connection:
    def connect(name: str) -> sqlite3.Connection:
        return sqlite3.connect(name, timeout=_PATIENCE_SECONDS, isolation_level=None, check_same_thread=False, uri=True)

    # SQLite takes no host in an address, so that of a Windows share moves into the path.
    address = re.sub("^file://(?!/)", "file:////", path.absolute().as_uri()) if path else "file::memory:"
    connection = connect(address)
    try:
        connection.execute("PRAGMA schema_version")
    except sqlite3.DatabaseError as error:
        connection.close()
        if not error.sqlite_errorname.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN")):
            raise
        # In a folder that cannot be written there is no log, and so no writer to wait for.
        return connect(f"{address}?immutable=1")
    return connection


class Generation:
    """Its methods run inside the caller's transaction. `n` ends the names of its tables."""

    def __init__(self, store: Store, number: int, settings: str, revision: int) -> None:
        self.store = store
        self.n = int(number)
        self.revision = revision
        self._settings = settings

    @property
    def settings(self) -> Settings:
        return Settings.from_text(self._settings)

    def count(self) -> int:
        return self.store.one(f"SELECT count(*) FROM documents_{self.n}")

    def add(self, entry: Entry) -> int:
        """Returns the document's number."""
        sql, n, card = self.store.sql, self.n, entry.card
        values = (entry.id, entry.path, entry.digest, card and card.as_text(), entry.packed)
        document = sql.execute(f"INSERT INTO documents_{n} VALUES (NULL, ?, ?, ?, ?, ?)", values).lastrowid
        assert document
        sql.executemany(
            f"INSERT INTO labels_{n} VALUES (?, ?)", [(document, it) for it in (card.labels() if card else ())]
        )
        for at, row in enumerate(entry.rows):
            chunk = sql.execute(f"INSERT INTO chunks_{n} VALUES (NULL, ?, ?, ?, ?)", (document, *row[:3])).lastrowid
            sql.execute(f"INSERT INTO texts_{n} VALUES (?, ?, ?, ?, ?, ?)", (chunk, *row[3:]))
            sql.execute(f"INSERT INTO words_{n} (rowid, {_SEARCHED}) VALUES (?, ?, ?, ?, ?, ?)", (chunk, *row[3:]))
            if entry.vectors:
                sql.execute(f"INSERT INTO vectors_{n} VALUES (?, ?)", (chunk, entry.vectors[at]))
        return document

    def remove(self, document: int) -> None:
        n, own = self.n, f"number IN (SELECT number FROM chunks_{self.n} WHERE document = :document)"
        for statement in (
            f"INSERT INTO words_{n} (words_{n}, rowid, {_SEARCHED})"
            f" SELECT 'delete', number, {_SEARCHED} FROM texts_{n} WHERE {own}",
            f"DELETE FROM texts_{n} WHERE {own}",
            f"DELETE FROM vectors_{n} WHERE {own}",
            f"DELETE FROM chunks_{n} WHERE document = :document",
            f"DELETE FROM labels_{n} WHERE document = :document",
            f"DELETE FROM documents_{n} WHERE number = :document",
        ):
            self.store.sql.execute(statement, {"document": document})

    def note_change(self) -> None:
        """Tell searchers that what they hold in memory is out of date."""
        self.store.sql.execute("UPDATE generations SET revision = revision + 1 WHERE number = ?", (self.n,))


def stored_settings(path: Path) -> Settings | None:
    """Those of a store's live generation, if there is one."""
    if not path.is_file() or not path.stat().st_size:
        return None
    with contextlib.closing(Store(path, create=True)) as store, store.transaction():
        return live.settings if (live := store.live()) else None
