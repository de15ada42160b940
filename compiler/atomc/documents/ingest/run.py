"""Running ingest: build a tree for each document, several at a time, and then one root over all of them."""

import contextlib
import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import partial
from itertools import islice
from typing import NamedTuple

from atomc.documents.budget import ADAPTIVE_LARGEST
from atomc.documents.dialects.markdown import Markdown
from atomc.documents.document import Document
from atomc.documents.ingest import pages, sidecar
from atomc.documents.ingest.front_matter import FrontMatter, front_matter
from atomc.documents.ingest.journal import Journal
from atomc.documents.ingest.locations import locations
from atomc.documents.ingest.node import IdAllocator, Node
from atomc.documents.ingest.normalization import NormalisedDocument
from atomc.documents.ingest.options import IngestOptions, IngestResult
from atomc.documents.ingest.passages import DocumentTree, passage_chunking
from atomc.documents.ingest.questions import PAGE_TOKENS, ModelQuestions
from atomc.documents.ingest.reading import IngestReader, IngestTask
from atomc.documents.ingest.requests import ModelClient
from atomc.documents.ingest.sidecar import IngestedDocument
from atomc.documents.ingest.sources import ScopeFolder, atom_source
from atomc.documents.ingest.tree import PendingNode, SectionBuilder
from atomc.documents.readers.loading import paged
from atomc.documents.structure import dialect_of
from atomc.language.ids import checked_scope
from atomc.models.chat import Chat
from atomc.models.server import Server
from atomc.support.config import Config
from atomc.support.diagnostics import AtomcError, Diagnostic, Place, diagnose
from atomc.support.files.disk import shown
from atomc.support.files.lock import locked
from atomc.support.files.owned import OwnedFolder
from atomc.support.folders import default_source
from atomc.support.progress import Progress, unwatched

_STATE = ".ingest"
_SIDECAR = f"{_STATE}/documents.json"
#: The folder of the sections above the documents. No document's slug has an underscore.
_ROOT_FOLDER = "_all"
_CONCURRENT_DOCUMENTS = 4


def ingest(
    config: Config,
    options: IngestOptions,
    report: Callable[[Diagnostic], None] | None = None,
    progress: Progress = unwatched,
) -> IngestResult:
    """Bring a scope's atoms up to date with its documents. `report` gets each diagnostic as soon as it is found.

    A document that cannot be read is an error in the result. What stops the whole run raises `AtomcError`.
    """
    return _Run(config, options._replace(scope=checked_scope(options.scope)), report).run(progress)


class _BuiltDocument(NamedTuple):
    top: Node
    #: The text of each atom's source file, by stem.
    sources: dict[str, str]


class _Run:
    def __init__(self, config: Config, options: IngestOptions, report: Callable[[Diagnostic], None] | None) -> None:
        self._config = config
        self._chunking = passage_chunking(config, **options.chunk_flags)
        self._options = options
        self._listener = report
        self._diagnostics: list[Diagnostic] = []
        self._root = (options.out or default_source(config)) / options.scope
        self._state = self._root / _STATE
        self._folder = OwnedFolder(self._root)
        self._sources = ScopeFolder(self._folder, force=options.force, check=options.check)
        self.reader = IngestReader(config, self._chunking, options, self._report)
        self.counts: Counter[str] = Counter()

    def _report(self, found: Diagnostic) -> None:
        self._diagnostics.append(found)
        if self._listener:
            self._listener(found)

    def run(self, progress: Progress) -> IngestResult:
        check = self._options.check
        tree = None if check else self._options.tree
        OwnedFolder(self._root.parent).refuse_links([f"{self._options.scope}/{_SIDECAR}"])
        lock = locked(self._root, create=False, shared=True) if check else self._folder.open()
        with lock, contextlib.ExitStack() as stack:
            if tree:
                if os.path.realpath(tree) != os.path.realpath(self._root):
                    stack.enter_context(locked(tree))
                pages.earlier_files(tree)  # Refuses an unusable folder before any work is done.
            self.reader.home, stored = sidecar.load(self._root / _SIDECAR, self._config.root)
            earlier = {it.key: it for it in stored}
            self._connect(stack)
            tasks = self.reader.tasks(earlier, filter(None, (self._root, self._options.tree)))
            done = {it.key: it for it in self._ingest_documents(tasks, progress)}
            kept = [it for it in stored if it.key not in done and self.reader.keeps_atoms(it.source)]
            documents = sorted([*kept, *done.values()], key=lambda it: (it.source, it.folder))
            self._remove_gone(stored, {it.folder for it in documents})
            root = self._write_root(documents)
            if documents or self._state.exists():
                self._write_state(_SIDECAR, sidecar.encode(self._root / _SIDECAR, self.reader.home, documents))
            if tree and root:
                for document in kept:
                    self._sources.restore_texts(document.folder, document.top)
                pages.write_tree(tree, root)
        if check:
            self._report_stale([*stored, *documents])
        return IngestResult(
            self._root,
            [self._root / name for name in self._sources.written],
            [self._root / name for name in self._sources.removed],
            self._diagnostics,
            self.counts + self._sources.counts + self._client.counts + Counter(failed=self.reader.failures),
            self.reader.removed,
            self.reader.passed_over,
        )

    def _report_stale(self, documents: Sequence[IngestedDocument]) -> None:
        """Report each document whose atoms would change, or else the other files that would."""
        names = [*self._sources.written, *self._sources.removed]
        folders = {name.partition("/")[0] for name in names}
        stale = {shown(self.reader.home / it.source) for it in documents if it.folder in folders}
        message = "the atoms of this document are out of date" if stale else "this file is out of date"
        for file in sorted(stale or {shown(self._root / name) for name in names}):
            self._report(diagnose("stale-output", message, Place(file), hint="run the command without `--check`"))

    def _connect(self, stack: contextlib.ExitStack) -> None:
        """Open the saved replies and the log, and connect to the model server if a model is set."""
        config = self._config
        for path in (self._state / "calls.jsonl", self._state / "replies.jsonl"):
            if path.is_symlink():
                message = f"{shown(path)} is a symbolic link, which atomc does not write through"
                raise AtomcError(diagnose("unwritable", message, hint="move it away"))
        log = Journal(self._options.log or self._state / "calls.jsonl")
        self._client = ModelClient(Journal(self._state / "replies.jsonl"), log, retry=self._options.retry)
        models = [name for name in (config.ingest_model, config.ingest_vision_model) if name]
        if models and not self._options.check:
            server = stack.enter_context(contextlib.closing(Server(self._options.base_url, config.ingest_timeout)))
            largest = ADAPTIVE_LARGEST if self._chunking.adaptive else self._chunking.sizes.budget().maximum
            # The window holds the context, a passage, a rewrite twice as long and a retry, in any model's tokens.
            window = max(2 * PAGE_TOKENS, (config.ingest_context_tokens + 3 * largest + 1200) * 4 // 3)
            self._client.chats = {name: Chat(server, name, window) for name in models}
            self._write_state(f"{_STATE}/.gitignore", b"calls.jsonl\n")

    def _model(self, name: str | None, source: str) -> ModelQuestions | None:
        return ModelQuestions(self._client, name, source, self._chunking.count) if name else None

    def _ingest_documents(self, tasks: Iterator[IngestTask], progress: Progress) -> Iterator[IngestedDocument]:
        """Build and save each document's tree. Threads suffice, as a model is mostly waited for."""
        workers = (self._config.jobs or _CONCURRENT_DOCUMENTS) if self._client.chats else 1
        running: dict[Future[_BuiltDocument], IngestTask] = {}
        with ThreadPoolExecutor(workers) as executor:
            try:
                while running := running | {
                    executor.submit(self._build_document, it): it for it in islice(tasks, workers - len(running))
                }:
                    for future in wait(running, 0.2, FIRST_COMPLETED).done:
                        yield from self._save(running.pop(future), future)
                    calls = f" ({self._client.counts['calls']:,} calls)" if self._client.chats else ""
                    progress(f"Documents{calls}", self.counts["documents"], None)
            except BaseException:
                self._client.stop.set()
                raise

    def _build_document(self, task: IngestTask) -> _BuiltDocument:
        """Split a document into passages and summarise them, without writing anything."""
        document, vision_models = self._read_with_vision(task) if task.pdf else (task.document, {})
        normal, source = NormalisedDocument(document), document.source
        if not normal.document.text.strip():
            raise AtomcError(diagnose("no-text", "this file has no text", Place(source)))
        model = self._model(self._config.ingest_model, source)
        builder = SectionBuilder(
            self._config,
            IdAllocator(self._options.scope, task.folder),
            source,
            model,
            self._chunking.count,
            dialect_of(normal.document),
        )
        about = front_matter(normal.document.text)
        top = DocumentTree(self._config, self._chunking, normal, builder, vision_models).top(about)
        top.locations = locations(top, document, task.skipped, task.line_numbers)
        return _BuiltDocument(top, {node.file_stem: atom_source(node, task.folder, about) for node in top.walk()})

    def _read_with_vision(self, task: IngestTask) -> tuple[Document, dict[int, str]]:
        """Read a PDF with the vision model. Also return the model's name for each page it read.

        A page that the model fails on keeps the text that the PDF has.
        """
        from atomc.documents.readers.pdf import page_image

        source, text, starts = task.document.source, task.document.text, task.document.pages
        model = self._model(self._config.ingest_vision_model, source)
        assert model
        texts = [text[start:end].strip() for start, end in zip(starts, [*starts[1:], len(text)], strict=True)]
        vision_models = {}
        for at in range(len(texts)):
            if seen := model.page(page_image(task.pdf, at, self._config.ingest_dpi)):
                texts[at], vision_models[at + 1] = seen, model.name
        return paged(source, texts, is_markdown=True), vision_models

    def _save(self, task: IngestTask, future: Future[_BuiltDocument]) -> Iterator[IngestedDocument]:
        """Write a finished document's atoms, or report why it has none."""
        try:
            top, files = future.result()
        except AtomcError as error:
            if error.diagnostics[0].code not in ("no-text", "maximum-too-small"):
                raise
            self.reader.fail(task.document.source, error.diagnostics)
            return
        self._update(task.folder, files)
        self.counts.update(["documents", *(f"{node.kind}s" for node in top.walk())])
        yield IngestedDocument(task.document.source, task.document.message_id, task.folder, top)

    def _update(self, folder: str, files: dict[str, str]) -> None:
        for found in self._sources.update(folder, files):
            self._report(found)

    def _remove_gone(self, stored: Sequence[IngestedDocument], current: set[str]) -> None:
        """Remove the atoms of documents that are gone, including those that an interrupted run wrote."""
        recorded = {it.folder for it in stored}
        unrecorded = self._sources.unrecorded(recorded | current)
        abandoned = {folder for folder, source in unrecorded.items() if not self.reader.keeps_atoms(source)}
        for folder in sorted((recorded - current) | abandoned):
            self._update(folder, {})

    def _write_root(self, documents: list[IngestedDocument]) -> Node | None:
        """Write the sections above the documents, and return the root of the whole tree."""
        scope, root, above = self._options.scope, None, list[Node]()
        if documents:
            model = self._model(self._config.ingest_model, "")
            builder = SectionBuilder(
                self._config, IdAllocator(scope, "all"), "", model, self._chunking.count, Markdown()
            )
            branches = [PendingNode(it.top.id, it.top.name, partial(_identity, it.top)) for it in documents]
            root = builder.section_over(branches, scope[1:], ()).make()
            above = [node for node in root.walk() if not node.source]
            root.id = builder.ids.top() if above else root.id
        self._update(_ROOT_FOLDER, {node.file_stem: atom_source(node, "", FrontMatter()) for node in above})
        self.counts["sections"] += len(above)
        return root

    def _write_state(self, name: str, data: bytes) -> None:
        self._sources.apply(self._folder.plan({name: data}, (), lambda _: True), _STATE)


def _identity(node: Node) -> Node:
    return node
