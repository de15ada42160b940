"""One run of ingest: documents to trees, several at a time, and then one root over all of them."""

import contextlib
import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from atomc import atomic
from atomc.checks.identity import id_fault
from atomc.config import Config
from atomc.diagnostics import AtomcError, Diagnostic, Place, diagnose
from atomc.documents import finding
from atomc.documents.chunking import Chunking
from atomc.documents.document import Document
from atomc.documents.loading import Loader, paged
from atomc.ingest import pages, sidecar
from atomc.ingest.asking import Asker
from atomc.ingest.front_matter import front_matter
from atomc.ingest.journal import Journal
from atomc.ingest.node import Ids, Node, mark, short_slug
from atomc.ingest.normal import Normalised
from atomc.ingest.passages import DocumentTree
from atomc.ingest.questions import PAGE_TOKENS, Model
from atomc.ingest.sidecar import Ingested
from atomc.ingest.sources import Folder, prime
from atomc.ingest.tree import Branch, Builder
from atomc.lock import locked, unwritable
from atomc.models.chat import Chat
from atomc.models.server import Server
from atomc.progress import Progress

_STATE = ".ingest"
#: The folder of the sections above the documents. No document's slug has an underscore.
_ABOVE = "_all"
_CONCURRENT_DOCUMENTS = 4
_GENERIC_NAMES = ("skill", "readme", "index", "agents", "claude")


class Request(NamedTuple):
    paths: Sequence[Path]
    scope: str
    out: Path
    tree: Path | None = None
    base_url: str | None = None
    log: Path | None = None
    force: bool = False


class _Task(NamedTuple):
    """A document to make a tree of. For a PDF that a vision model is to read, its bytes too."""

    document: Document
    folder: str
    pdf: bytes = b""


class Run:
    """`counts` has the `documents`, `failed`, `passages` and `sections`, and those of the folder and the asker."""

    def __init__(
        self, config: Config, chunking: Chunking, request: Request, report: Callable[[Diagnostic], None]
    ) -> None:
        self._config = config
        self._chunking = chunking
        self._request = request
        self._report = report
        self._root = request.out / request.scope
        self._state = self._root / _STATE
        self._folder = Folder(self._root, force=request.force)
        self._chats: dict[str, Chat] = {}
        self._failed: set[str] = set()
        self._read: set[str] = set()
        self.counts: Counter[str] = Counter()
        self.removed: Counter[str] = Counter()
        self.passed_over: list[Path] = []

    def run(self, progress: Progress) -> None:
        with locked(self._root), contextlib.ExitStack() as stack:
            if self._request.tree:
                pages.earlier_pages(self._request.tree)
            earlier = {it[:2]: it for it in sidecar.load(self._state / "documents.json")}
            self._connect(stack)
            done = {it[:2]: it for it in self._trees(self._tasks(earlier), progress)}
            kept = [it for key, it in earlier.items() if key not in done and self._remains(it.source)]
            for gone in {it.folder for it in earlier.values()} - {it.folder for it in (*kept, *done.values())}:
                self._update(gone, {})
            for document in kept if self._request.tree else ():
                sidecar.restore_texts(document, self._root)
            self._finish(sorted([*kept, *done.values()], key=lambda it: (it.source, it.folder)))
            self.counts += self._folder.counts + self._asker.counts

    def _connect(self, stack: contextlib.ExitStack) -> None:
        config = self._config
        self._asker = Asker(
            Journal(self._state / "replies.jsonl"), Journal(self._request.log or self._state / "calls.jsonl")
        )
        if models := [name for name in (config.ingest_model, config.ingest_vision_model) if name]:
            server = stack.enter_context(contextlib.closing(Server(self._request.base_url, config.ingest_timeout)))
            largest = 1000 if self._chunking.adaptive else self._chunking.sizes.budget().maximum
            # The context, a passage, a rewrite twice its length and a retry, with room for a coarser tokenizer.
            window = max(2 * PAGE_TOKENS, (config.ingest_context_tokens + 3 * largest + 1200) * 4 // 3)
            self._chats = {name: Chat(server, name, window) for name in models}
            try:
                atomic.update(self._state / ".gitignore", b"calls.jsonl\n")
            except OSError as error:
                raise unwritable(self._state, error) from error

    def _model(self, name: str | None, source: str) -> Model | None:
        return Model(self._asker, self._chats[name], source, self._chunking.count) if name else None

    def _source(self, path: Path) -> str:
        """How atoms name a file: from the project's root, so that no machine's paths get into them."""
        return finding.STDIN if str(path) == "-" else Path(os.path.relpath(path, self._config.root)).as_posix()

    def _remains(self, source: str) -> bool:
        """Whether an earlier document that gave no tree today keeps its atoms: it failed, or was not asked about."""
        exists = source == finding.STDIN or (self._config.root / source).exists()
        is_asked = any(
            f"{source}/".startswith(f"{self._source(path)}/".removeprefix("./")) for path in self._request.paths
        )
        return (exists and source in self._failed) or (source not in self._read and (exists or not is_asked))

    def _tasks(self, earlier: dict[tuple[str, str | None], Ingested]) -> Iterator[_Task]:
        taken, seen = {it.folder for it in earlier.values()}, set[tuple[str, str | None]]()
        own = [os.path.realpath(folder) for folder in (self._root, self._request.tree) if folder]
        for found in finding.files_in(self._request.paths, self.passed_over):
            if isinstance(found, Diagnostic):
                self._fail(found.file, [found])
            elif not any(found.resolve().is_relative_to(folder) for folder in own):
                for document, pdf in self._documents(found):
                    if (key := (document.source, document.message_id)) in seen:
                        key = (key[0], f"{key[1]} {mark(document.text)}")
                    if key not in seen:
                        seen.add(key)
                        folder = earlier[key].folder if key in earlier else _folder_name(document, key, taken)
                        taken.add(folder)
                        yield _Task(document._replace(message_id=key[1]), folder, pdf)
        self.passed_over[:] = [path for path in self.passed_over if path.suffix != ".prime"]

    def _documents(self, path: Path) -> Iterator[tuple[Document, bytes]]:
        source = self._source(path)
        self._read.add(source)
        for raw in finding.read(path, self._chunking.forced_format):
            loader = Loader(self._chunking.clean, self._chunking.skip)
            try:
                if isinstance(raw, Diagnostic):
                    raise AtomcError(raw)
                is_pictured = raw.format == "pdf" and bool(self._config.ingest_vision_model)
                document = loader.pdf(raw) if is_pictured else loader.load(raw)
            except AtomcError as error:
                self._fail(source, error.diagnostics)
                continue
            self.removed += loader.tally
            for note in () if is_pictured else loader.notes:
                self._report(note)
            yield document._replace(source=source), raw.data if is_pictured else b""

    def _fail(self, source: str, diagnostics: Sequence[Diagnostic]) -> None:
        self.counts["failed"] += 1
        # A file that was emptied has lost its text, but one that cannot be read may still have it.
        self._failed |= {source} if diagnostics[0].code != "no-text" or source.lower().endswith(".pdf") else set()
        for found in diagnostics:
            self._report(found)

    def _trees(self, tasks: Iterator[_Task], progress: Progress) -> Iterator[Ingested]:
        """Threads suit this, since with a model the time goes in waiting."""
        workers = (self._config.jobs or _CONCURRENT_DOCUMENTS) if self._chats else 1
        running: dict[Future[tuple[Node, dict[str, str]]], _Task] = {}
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

    def _tree(self, task: _Task) -> tuple[Node, dict[str, str]]:
        """A document's top node, and the text of its sources by stem."""
        document, readers = self._seen(task) if task.pdf else (task.document, {})
        normal, source = Normalised(document), document.source
        if not normal.document.text.strip():
            raise AtomcError(diagnose("no-text", "this file has no text", Place(source)))
        model = self._model(self._config.ingest_model, source)
        builder = Builder(self._config, Ids(self._request.scope, task.folder), source, model, self._chunking.count)
        about = front_matter(normal.document.text)
        top = DocumentTree(self._config, self._chunking, normal, builder, readers).top(about)
        return top, {node.file_stem: prime(node, task.folder, about.globs) for node in top.walk()}

    def _seen(self, task: _Task) -> tuple[Document, dict[int, str]]:
        """A PDF as the vision model reads it. A page that it fails on keeps the text that the file has."""
        from atomc.documents.pdf import page_image

        source, text, *_, starts = task.document
        model = self._model(self._config.ingest_vision_model, source)
        assert model
        texts = [text[start:end].strip() for start, end in zip(starts, [*starts[1:], len(text)], strict=True)]
        readers = {}
        for at in range(len(texts)):
            if seen := model.page(page_image(task.pdf, at, self._config.ingest_dpi)):
                texts[at], readers[at + 1] = seen, model.name
        return paged(source, texts, is_markdown=True), readers

    def _save(self, task: _Task, future: Future[tuple[Node, dict[str, str]]]) -> Iterator[Ingested]:
        try:
            top, files = future.result()
        except AtomcError as error:
            if error.diagnostics[0].code not in ("no-text", "maximum-too-small"):
                raise
            self._fail(task.document.source, error.diagnostics)
            return
        self._update(task.folder, files)
        self.counts.update(["documents", *(f"{node.kind}s" for node in top.walk())])
        yield Ingested(task.document.source, task.document.message_id, task.folder, top)

    def _update(self, folder: str, files: dict[str, str]) -> None:
        for found in self._folder.update(folder, files):
            self._report(found)

    def _finish(self, documents: list[Ingested]) -> None:
        if not documents and not self._state.exists():
            return
        scope, above = self._request.scope, list[Node]()
        if documents:
            model = self._model(self._config.ingest_model, "")
            builder = Builder(self._config, Ids(scope, "all"), "", model, self._chunking.count)
            branches = [Branch(it.top.id, it.top.name, partial(_same, it.top)) for it in documents]
            root = builder.over(branches, scope[1:], ()).make()
            above = [node for node in root.walk() if not node.source]
            root.id = builder.ids.top() if above else root.id
            if self._request.tree:
                pages.write_tree(self._request.tree, root)
        self._update(_ABOVE, {node.file_stem: prime(node, "", ()) for node in above})
        self.counts["sections"] += len(above)
        sidecar.save(self._state / "documents.json", documents)


def _same(node: Node) -> Node:
    return node


def _folder_name(document: Document, key: tuple[str, str | None], taken: set[str]) -> str:
    path = PurePosixPath(document.source)
    words = document.subject or (
        f"{path.parent.name} {path.stem}" if path.stem.lower() in _GENERIC_NAMES else path.stem
    )
    name = short_slug(words) or "document"
    is_free = name not in taken and name != "all" and not document.message_id and not id_fault(f"@a/{name}")
    return name if is_free else f"{name}-{mark(key[0], key[1] or '')}"
