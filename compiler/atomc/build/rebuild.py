"""A build that has work to do: compile what changed, check the whole, and only then write."""

import contextlib
import os
import time
from concurrent.futures import Executor, Future
from pathlib import Path

from atomc.build.cache import Cache, Details, Memory
from atomc.build.compilation import Compilation
from atomc.build.drift import drift
from atomc.build.emit import survey
from atomc.build.emit.writer import Writer
from atomc.build.fingerprint import fingerprint
from atomc.build.plan import Plan, SourceChangedError, plan
from atomc.build.report import Report, make_report, passes, tokens_by_level
from atomc.build.sources import Sources, scan
from atomc.build.unit import Unit
from atomc.support.config import Config
from atomc.support.diagnostics import ParseError, in_order
from atomc.support.files.encoding import read_bytes
from atomc.support.files.stamps import UNKNOWN, digest, settle
from atomc.support.progress import Progress
from atomc.support.workers import executors

_ATOMS_A_WRITE = 50


def rebuild(config: Config, sources: Sources, out: Path, cache: Cache, progress: Progress) -> Report:
    try:
        return _Rebuild(config, sources, os.fspath(out), cache).run(progress)
    except SourceChangedError:
        # Nothing is written yet. Without the cache, no source is rendered again after the checks.
        cache.forget()
        return _Rebuild(config, scan(sources.folder), os.fspath(out), cache).run(progress)


def verify(config: Config, sources: Sources, out: Path, progress: Progress) -> Report:
    """Build in memory, without the cache, and report where `out` differs."""
    with Compilation(config, sources, list(sources.stamps), progress) as corpus:
        corpus.compile()
        report = make_report(corpus.suppress(corpus.diagnostics())[0], config, sources.folder)
        if not passes(report.diagnostics, strict=False):
            return report
        stale = in_order(drift(plan(corpus, os.fspath(out), dict), os.fspath(out)))
        return Report(report.ok and not stale, (*report.diagnostics, *stale), len(corpus.graph.entries))


class _Rebuild:
    def __init__(self, config: Config, sources: Sources, out: str, cache: Cache) -> None:
        self._config = config
        self._sources = sources
        self._out = out
        self._cache = cache
        #: The stamps and the contents of the atom folders that atomc wrote, or blanks where `_written` found a change.
        self._folders: dict[str, int] = {}
        self._contents: dict[str, str] = {}
        self._altered: Future[list[str]]

    def run(self, progress: Progress) -> Report:
        settle(self._sources.newest)
        fresh = self._changed_sources()
        # With no atom folder there, all must be rendered anyway.
        fresh = fresh if survey.has_scopes(self._out) else list(self._sources.stamps)
        with Compilation(self._config, self._sources, fresh, progress) as corpus:
            corpus.compile(lambda: self._recall(corpus.executor))
            diagnostics, _ = corpus.suppress(corpus.diagnostics())
            report, frame = make_report(diagnostics, self._config, self._sources.folder), UNKNOWN
            if report.ok:
                planned = plan(corpus, self._out, self._written)
                written = self._write(corpus, planned)
                frame, entries = survey.frame_stamp(self._out), corpus.entries()
                tokens = tokens_by_level(entries)
                report = report._replace(atoms=len(entries), written=written, removed=len(planned.stale), tokens=tokens)
            finished = time.time_ns()
            # If a template was saved meanwhile, nobody can say which version these units show.
            if fingerprint(self._config) == self._cache.fingerprint:
                stamps = {name: stamp for name, stamp in self._sources.stamps.items() if corpus.units[name].source}
                digests = [corpus.units[name].source for name in stamps]
                memory = Memory(stamps, digests, self._folders, frame, diagnostics, dict(report.tokens))
                self._cache.save(memory, Details(corpus.units, self._contents))
        settle(finished)
        return report

    def _changed_sources(self) -> list[str]:
        """Those with new bytes. A checkout or a `touch` gives a file a new stamp and no more."""
        memory = self._cache.memory
        digests = dict(zip(memory.sources, memory.digests, strict=True))

        def is_same(name: str) -> bool:
            with contextlib.suppress(ParseError):
                return digest(read_bytes(f"{self._sources.folder}/{name}", name)) == digests[name]
            return False

        return [
            name
            for name, stamp in self._sources.stamps.items()
            if name not in digests or not (UNKNOWN != stamp == memory.sources[name] or is_same(name))
        ]

    def _recall(self, executor: Executor) -> dict[str, Unit]:
        self._folders = dict(self._cache.memory.folders)
        with executors.reporting_lost_workers():
            # A worker that has little to compile looks over the output, while this process links the corpus.
            self._altered = executor.submit(survey.altered, self._out, self._cache.memory.folders)
        units, self._contents = self._cache.details()
        return units

    def _written(self) -> dict[str, str]:
        with executors.reporting_lost_workers():
            for atom_id in self._altered.result():
                self._folders[atom_id], self._contents[atom_id] = UNKNOWN, ""
        return self._contents

    def _write(self, corpus: Compilation, planned: Plan) -> int:
        """Returns how many atoms had a file written."""
        writer, done, written = Writer(self._out), 0, 0
        tasks = executors.batches(planned.changes, _ATOMS_A_WRITE)
        executor = corpus.executor if len(tasks) > 1 else executors.Inline()
        results = executors.results(executor, writer.write_atoms, tasks, corpus.in_flight)
        with writer.open(planned.changes), contextlib.closing(results):
            for batch in results:
                self._folders |= {atom_id: stamp for atom_id, stamp, _ in batch}
                written += sum(bool(files) for _, _, files in batch)
                corpus.progress("Writing", done := done + len(batch), len(planned.changes))
            writer.finish(planned.index_xml, planned.stale, self._folders.keys() - planned.contents.keys())
        self._contents = planned.contents
        self._folders = {atom_id: self._folders[atom_id] for atom_id in planned.contents}
        return written
