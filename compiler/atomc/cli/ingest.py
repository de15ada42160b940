"""`atomc ingest`."""

from collections import Counter
from pathlib import Path
from typing import Any

import click

from atomc.cli import options
from atomc.cli.messages import counted, show
from atomc.cli.progress import progress_bar
from atomc.support import config
from atomc.support.files.disk import shown

_SETTINGS = ("model", "vision_model", "dpi", "timeout")


@click.command("ingest")
@options.documents
@click.option("--scope", required=True, metavar="NAME", help="The scope of the atoms' ids.")
@options.path("-o", "--out", metavar="DIR", help="The folder of sources.  [default: the project's]")
@options.path("--tree", metavar="DIR", help="Also write the tree as linked Markdown pages.")
@click.option("--force", is_flag=True, help="Overwrite and remove atoms even if they were edited.")
@click.option("--model", metavar="NAME", help="Have this model find topics, rewrite and summarise.")
@click.option("--vision-model", metavar="NAME", help="Have this model read the pages of PDFs as pictures.")
@options.count("--dpi", least=18, help="The resolution of those pictures.  [default: 150]")
@click.option("--retry", is_flag=True, help="Ask again where the model gave no valid answer before.")
@options.base_url
@options.count("--timeout", least=1, help="Seconds to wait for a reply.  [default: 300]")
@options.path("--log", metavar="FILE", help="Where to log the calls, as JSON Lines.")
@options.sizes("256, 512 with a model, or the maximum", "768, or 1.5 times a given target")
@options.reading
@options.tokenizer
@options.count("-j", "--jobs", least=1, help="Documents at a time, with a model.  [default: 4]")
def command(paths: tuple[Path, ...], scope: str, out: Path | None, tree: Path | None, **flags: Any) -> None:
    """Turn documents into a tree of atoms.

    PATH is whatever `chunk` reads. Run it again after an edit or an interruption: only what is new is done.
    """
    from atomc.cli.tally import print_omissions
    from atomc.documents.ingest.passages import passage_chunking
    from atomc.documents.ingest.run import IngestOptions, IngestRun
    from atomc.language.ids import checked_scope
    from atomc.support.folders import default_source

    own = {f"ingest_{name}": flags.pop(name) for name in _SETTINGS}
    settings = config.load(tokenizer=flags.pop("tokenizer"), jobs=flags.pop("jobs"), **own)
    out = out or default_source(settings)
    switches = {name: flags.pop(name) for name in ("base_url", "log", "force", "retry")}
    request = IngestOptions(paths, checked_scope(scope), out, tree, **switches)
    run = IngestRun(settings, passage_chunking(settings, **flags), request, lambda found: show([found]))
    with progress_bar() as progress:
        run.run(progress)
    _print_summary(run.counts, out / request.scope)
    print_omissions(run.reader.removed, run.reader.passed_over)
    if run.counts["failed"] or not (run.counts["documents"] or run.counts["removed"]):
        raise SystemExit(1)


def _print_summary(counts: Counter[str], folder: Path) -> None:
    made = f"{counted(counts['passages'], 'passage')} and {counted(counts['sections'], 'section')}"
    words = {"written": "written", "unchanged": "unchanged", "removed": "removed", "kept": "kept as edited"}
    files = ", ".join(f"{counts[key]:,} {text}" for key, text in words.items() if counts[key] or key == "written")
    failed = f"; {counted(counts['failed'], 'document')} failed" if counts["failed"] else ""
    documents = counted(counts["documents"], "document")
    click.echo(f"Ingested {documents} into {shown(folder)} as {made}: {files}{failed}.")
    if counts["calls"] or counts["remembered"]:
        fallbacks = f"{counts['fallbacks']:,} fell back because no answer was valid"
        advice = " `--retry` asks those again." if counts["fallbacks"] else ""
        click.echo(
            f"The model was called {counted(counts['calls'], 'time')}, and {counted(counts['remembered'], 'answer')}"
            f" came from the checkpoint; {fallbacks}.{advice}"
        )
