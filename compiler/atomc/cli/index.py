"""`atomc index`."""

import contextlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from atomc.cli import options
from atomc.cli.messages import counted, show
from atomc.cli.progress import progress_bar
from atomc.support import config
from atomc.support.files.disk import shown

if TYPE_CHECKING:
    from atomc.retrieval.index.settings import Settings

_EMBEDDING = ("embed", "no_embed", "embed_tokenizer", "embed_window", "query_prefix", "passage_prefix")
#: With less than this to read, the work is done before workers would have started.
_WORTH_WORKERS = 3_000_000


@click.command("index")
@options.documents
@options.path("--store", "path", metavar="FILE", required=True, help="The SQLite file.")
@click.option("--embed", metavar="MODEL", help="Add vectors: an ONNX model's hub name or folder, or ollama:NAME.")
@click.option("--no-embed", is_flag=True, help="Drop the vectors.")
@options.base_url
@click.option("--embed-tokenizer", metavar="NAME", help="A server's model's tokenizer.  [default: o200k_base]")
@options.count("--embed-window", least=8, help="The most tokens that the model reads.  [default: its own, or 512]")
@click.option("--query-prefix", metavar="TEXT", default="", help="What the model wants before a query.")
@click.option("--passage-prefix", metavar="TEXT", default="", help="What the model wants before a passage.")
@options.count("--batch-size", least=1, default=32, help="Chunks a request.")
@options.chunking
@options.tokenizer
@options.jobs
@options.scheduler
def command(paths: tuple[Path, ...], path: Path, base_url: str | None, batch_size: int, **flags: Any) -> None:
    """Put documents and compiled atoms into a search store.

    PATH is whatever `chunk` reads, or a compiled folder. Only what changed is done, and options
    that are left out stay as the store has them.
    """
    from atomc.cli.tally import remark
    from atomc.retrieval.index.indexer import Indexer, Workers
    from atomc.retrieval.index.records import Running
    from atomc.retrieval.index.store import Store
    from atomc.support.files.lock import file_locked
    from atomc.support.workers import executors

    scheduler = flags.pop("scheduler")
    project = config.load(tokenizer=flags["tokenizer"], jobs=flags.pop("jobs"))
    settings = _settings(project, path, base_url, flags)
    size = sum(
        it.stat().st_size if it.is_file() else _WORTH_WORKERS * (sum(1 for _ in it.glob("*")) > 200) for it in paths
    )
    jobs = project.jobs or (executors.cores() if size >= _WORTH_WORKERS and not settings.model else 1)
    with contextlib.ExitStack() as stack:
        executor, count = stack.enter_context(executors.workers(jobs, scheduler))
        stack.enter_context(file_locked(path))
        store = stack.enter_context(contextlib.closing(Store(path, create=True)))
        indexer = Indexer(store, path.parent, lambda found: show([found]), stack.enter_context(progress_bar()))
        running = Running(base_url, batch_size, threads=int(count > 1))
        total = indexer.run(paths, settings, Workers(executor, 3 * count, running))
    counts = indexer.counts
    names = ("added", "changed", "unchanged", "removed", "failed")
    changes = ", ".join(f"{counts[name]:,} {name}" for name in names if counts[name] or name == "added")
    click.echo(f"{shown(path)} has {counted(total, 'document')}: {changes}.")
    remark(indexer.removed, indexer.passed_over, counts["truncated"])
    if any(it.suffix == ".prime" for it in indexer.passed_over) and not total:
        click.echo("To index atoms, name their compiled folder.", err=True)
    if counts["failed"] or not (total or counts["removed"]):
        raise SystemExit(1)


def _settings(project: config.Config, path: Path, base_url: str | None, flags: dict[str, Any]) -> "Settings":
    from atomc.documents.chunking import Chunking
    from atomc.models.embedding import resolve
    from atomc.retrieval.index.settings import Settings, completed
    from atomc.retrieval.index.store import stored_settings

    name, is_dropped, own_tokenizer, window, *prefixes = map(flags.pop, _EMBEDDING)
    if (name and is_dropped) or (not name and (own_tokenizer or window or any(prefixes))):
        raise click.UsageError("--no-embed cannot go with --embed, and the model's options cannot go without it.")
    stored, tokenizer = stored_settings(path), flags.pop("tokenizer")
    model = stored.model if stored and not is_dropped else None
    if name:
        model = resolve(name, base_url, own_tokenizer, window, prefixes)
    return completed(Settings(Chunking.of(project, **flags), model), tokenizer, stored)
