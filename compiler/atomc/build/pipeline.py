"""The start of every build: take the lock, and see whether anything changed.

Most builds end here, so this module imports little.
"""

import contextlib
import gc
import os
from collections.abc import Iterator
from pathlib import Path

from atomc.build.cache import Cache, LastBuild
from atomc.build.emit import existing
from atomc.build.fingerprint import fingerprint
from atomc.build.report import Report, make_report
from atomc.build.sources import Sources, scan
from atomc.support.config import Config
from atomc.support.files.lock import locked
from atomc.support.files.stamps import UNKNOWN
from atomc.support.progress import Progress, unwatched


def build(config: Config, src: Path, out: Path, progress: Progress = unwatched, *, write: bool = True) -> Report:
    """Without `write`, each file that a build would change is the error `stale-output`."""
    with locked(out, create=write), rare_collections():
        return _build(config, src, out, progress, write)


def _build(config: Config, src: Path, out: Path, progress: Progress, write: bool) -> Report:
    """A function of its own, so that its objects are gone before the collector is back to walk them."""
    cache, sources = Cache(src, out, fingerprint(config)), scan(src)
    last_build = cache.last_build
    if _is_current(last_build, sources, os.fspath(out)):
        report = make_report(last_build.diagnostics, config, src)
        return report._replace(atoms=len(last_build.folders), tokens=last_build.tokens) if report.ok else report
    from atomc.build.rebuild import rebuild, verify

    return rebuild(config, sources, out, cache, progress) if write else verify(config, sources, out, progress)


def _is_current(last_build: LastBuild, sources: Sources, out: str) -> bool:
    return (
        bool(sources.stamps)
        and not sources.problems
        and sources.stamps == last_build.sources
        and UNKNOWN not in sources.stamps.values()
        and last_build.output_stamp != UNKNOWN
        and last_build.output_stamp == existing.top_level_stamp(out)
        and not existing.altered_atoms(out, last_build.folders)
    )


@contextlib.contextmanager
def rare_collections() -> Iterator[None]:
    """A build makes millions of small objects and few cycles, so the usual collections only waste time."""
    before = gc.get_threshold()
    gc.set_threshold(1_000_000, 50, 100)
    try:
        yield
    finally:
        gc.set_threshold(*before)
