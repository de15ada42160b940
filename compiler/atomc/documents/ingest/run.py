"""One run of ingest: documents to trees, several at a time, and then one root over all of them."""

import contextlib
import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from atomc.documents.budget import ADAPTIVE_LARGEST
from atomc.documents.chunking import Chunking
from atomc.documents.document import Document
from atomc.documents.ingest import pages, sidecar
from atomc.documents.ingest.front_matter import FrontMatter, front_matter
from atomc.documents.ingest.journal import Journal
from atomc.documents.ingest.node import Ids, Node
from atomc.documents.ingest.normalization import Normalised
from atomc.documents.ingest.passages import DocumentTree
from atomc.documents.ingest.questions import PAGE_TOKENS, Model
from atomc.documents.ingest.reading import Reader, Task
from atomc.documents.ingest.requests import ModelClient
from atomc.documents.ingest.sidecar import Ingested
from atomc.documents.ingest.sources import ScopeFolder, prime
from atomc.documents.ingest.tree import Branch, Builder
from atomc.documents.readers.loading import paged
from atomc.models.chat import Chat
from atomc.models.server import Server
from atomc.support.config import Config
from atomc.support.diagnostics import AtomcError, Diagnostic, Place, diagnose
from atomc.support.files.lock import locked
from atomc.support.files.owned import OwnedFolder
from atomc.support.progress import Progress

_STATE = ".ingest"
_RECORD = f"{_STATE}/documents.json"
#: The folder of the sections above the documents. No document's slug has an underscore.
_ABOVE = "_all"
_CONCURRENT_DOCUMENTS = 4


class IngestOptions(NamedTuple):
    paths: Sequence[Path]
    scope: str
    #: The folder of sources, which gets a subfolder for the scope.
    out: Path
    tree: Path | None = None
    base_url: str | None = None
    log: Path | None = None
    force: bool = False
    retry: bool = False


class _BuiltDocument(NamedTuple):
    top: Node
    #: The text of each atom's source file, by stem.
    sources: dict[str, str]


class IngestRun:
    """Runs ingest once. `counts` has `documents`, `failed`, `passages`, `sections`, and those of files and calls."""

    def __init__(
        self, config: Config, chunking: Chunking, options: IngestOptions, report: Callable[[Diagnostic], None]
    ) -> None:
        self._config = config
        self._chunking = chunking
        self._options = options
        self._report = report
        self._root = options.out / options.scope
        self._state = self._root / _STATE
        self._folder = OwnedFolder(self._root)
        self._sources = ScopeFolder(self._folder, force=options.force)
        self._chats: dict[str, Chat] = {}
        self.reader = Reader(config, chunking, options.paths, report)
        self.counts: Counter[str] = Counter()

    def run(self, progress: Progress) -> None:
        tree = self._options.tree
        OwnedFolder(self._options.out).refuse_links([f"{self._options.scope}/{_RECORD}"])
        with self._folder.open(), contextlib.ExitStack() as stack:
            if tree:
                if os.path.realpath(tree) != os.path.realpath(self._root):
                    stack.enter_context(locked(tree))
                pages.earlier_files(tree)  # Refuses an unusable folder before any work is done.
            self.reader.home, stored = sidecar.load(self._root / _RECORD, self._config.root)
            earlier = {it.key: it for it in stored}
            self._connect(stack)
            tasks = self.reader.tasks(earlier, filter(None, (self._root, tree)))
            done = {it.key: it for it in self._trees(tasks, progress)}
            kept = [it for it in stored if it.key not in done and self.reader.keeps_atoms(it.source)]
            documents = sorted([*kept, *done.values()], key=lambda it: (it.source, it.folder))
            self._remove_gone(stored, {it.folder for it in documents})
            root = self._write_root(documents)
            if documents or self._state.exists():
                self._write_state(_RECORD, sidecar.encode(self._root / _RECORD, self.reader.home, documents))
            if tree and root:
                for document in kept:
                    self._sources.restore_texts(document.folder, document.top)
                pages.write_tree(tree, root)
            self.counts += self._sources.counts + self._asker.counts + Counter(failed=self.reader.failures)

    def _connect(self, stack: contextlib.ExitStack) -> None:
        config = self._config
        log = Journal(self._options.log or self._state / "calls.jsonl")
        self._asker = ModelClient(Journal(self._state / "replies.jsonl"), log, retry=self._options.retry)
        if models := [name for name in (config.ingest_model, config.ingest_vision_model) if name]:
            server = stack.enter_context(contextlib.closing(Server(self._options.base_url, config.ingest_timeout)))
            largest = ADAPTIVE_LARGEST if self._chunking.adaptive else self._chunking.sizes.budget().maximum
            # The context, a passage, a rewrite twice its length and a retry, with room for a coarser tokenizer.
            window = max(2 * PAGE_TOKENS, (config.ingest_context_tokens + 3 * largest + 1200) * 4 // 3)
            self._chats = {name: Chat(server, name, window) for name in models}
            self._write_state(f"{_STATE}/.gitignore", b"calls.jsonl\n")

    def _model(self, name: str | None, source: str) -> Model | None:
        return Model(self._asker, self._chats[name], source, self._chunking.count) if name else None

    def _trees(self, tasks: Iterator[Task], progress: Progress) -> Iterator[Ingested]:
        """Threads suit this, since with a model the time goes in waiting."""
        workers = (self._config.jobs or _CONCURRENT_DOCUMENTS) if self._chats else 1
        running: dict[Future[_BuiltDocument], Task] = {}
        with ThreadPoolExecutor(workers) as executor:
            try:
                while running := running | {
                    executor.submit(self._tree, it): it for it in islice(tasks, workers - len(running))
                }:
                    for future in wait(running, 0.2, FIRST_COMPLETED).done:
                        yield from self._save(running.pop(future), future)
                    calls = f" ({self._asker.counts['calls']:,} calls)" if self._chats else ""
                    progress(f"Documents{calls}", self.counts["documents"], None)
            except BaseException:
                self._asker.stop.set()
                raise

    def _tree(self, task: Task) -> _BuiltDocument:
        """A document's top node, and the text of its sources by stem."""
        document, readers = self._seen(task) if task.pdf else (task.document, {})
        normal, source = Normalised(document), document.source
        if not normal.document.text.strip():
            raise AtomcError(diagnose("no-text", "this file has no text", Place(source)))
        model = self._model(self._config.ingest_model, source)
        builder = Builder(self._config, Ids(self._options.scope, task.folder), source, model, self._chunking.count)
        about = front_matter(normal.document.text)
        top = DocumentTree(self._config, self._chunking, normal, builder, readers).top(about)
        return _BuiltDocument(top, {node.file_stem: prime(node, task.folder, about) for node in top.walk()})

    def _seen(self, task: Task) -> tuple[Document, dict[int, str]]:
        """A PDF as the vision model reads it. A page that it fails on keeps the text that the file has."""
        from atomc.documents.readers.pdf import page_image

        source, text, starts = task.document.source, task.document.text, task.document.pages
        model = self._model(self._config.ingest_vision_model, source)
        assert model
        texts = [text[start:end].strip() for start, end in zip(starts, [*starts[1:], len(text)], strict=True)]
        readers = {}
        for at in range(len(texts)):
            if seen := model.page(page_image(task.pdf, at, self._config.ingest_dpi)):
                texts[at], readers[at + 1] = seen, model.name
        return paged(source, texts, is_markdown=True), readers

    def _save(self, task: Task, future: Future[_BuiltDocument]) -> Iterator[Ingested]:
        try:
            top, files = future.result()
        except AtomcError as error:
            if error.diagnostics[0].code not in ("no-text", "maximum-too-small"):
                raise
            self.reader.fail(task.document.source, error.diagnostics)
            return
        self._update(task.folder, files)
        self.counts.update(["documents", *(f"{node.kind}s" for node in top.walk())])
        yield Ingested(task.document.source, task.document.message_id, task.folder, top)

    def _update(self, folder: str, files: dict[str, str]) -> None:
        for found in self._sources.update(folder, files):
            self._report(found)

    def _remove_gone(self, stored: Sequence[Ingested], current: set[str]) -> None:
        """Remove the atoms of documents that are gone, including those that an interrupted run wrote."""
        recorded = {it.folder for it in stored}
        unrecorded = self._sources.unrecorded(recorded | current)
        abandoned = {folder for folder, source in unrecorded.items() if not self.reader.keeps_atoms(source)}
        for folder in sorted((recorded - current) | abandoned):
            self._update(folder, {})

    def _write_root(self, documents: list[Ingested]) -> Node | None:
        """Write the sections above the documents, and return the root of the whole tree."""
        scope, root, above = self._options.scope, None, list[Node]()
        if documents:
            model = self._model(self._config.ingest_model, "")
            builder = Builder(self._config, Ids(scope, "all"), "", model, self._chunking.count)
            branches = [Branch(it.top.id, it.top.name, partial(_same, it.top)) for it in documents]
            root = builder.over(branches, scope[1:], ()).make()
            above = [node for node in root.walk() if not node.source]
            root.id = builder.ids.top() if above else root.id
        self._update(_ABOVE, {node.file_stem: prime(node, "", FrontMatter()) for node in above})
        self.counts["sections"] += len(above)
        return root

    def _write_state(self, name: str, data: bytes) -> None:
        self._folder.remove_leftovers([_STATE])
        self._folder.apply(self._folder.plan({name: data}, (), lambda _: True))


def _same(node: Node) -> Node:
    return node
