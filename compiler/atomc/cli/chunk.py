"""`atomc chunk`."""

import json
import sys
from pathlib import Path
from typing import Any

import click

from atomc import config
from atomc.cli import options
from atomc.cli.messages import show
from atomc.cli.progress import progress_bar


@click.command("chunk")
@options.documents
@options.chunking
@options.tokenizer
@options.jobs
def command(paths: tuple[Path, ...], tokenizer: str | None, jobs: int | None, **flags: Any) -> None:
    """Split documents along their structure, and print JSON Lines.

    PATH is a file, a folder, or - for standard input. Markdown, plain text, HTML, .eml, mbox and PDF are read.
    """
    from atomc.cli.tally import Tally
    from atomc.documents.chunking import Chunking
    from atomc.documents.streaming import outcomes

    settings = config.load(tokenizer=tokenizer, jobs=jobs)
    chunking, tally = Chunking.of(settings, **flags), Tally()
    encode = json.JSONEncoder(ensure_ascii=False).encode
    with progress_bar(unless=sys.stdout.isatty()) as progress:
        for outcome in outcomes(chunking, paths, settings.jobs, tally.passed_over):
            lines = "".join([encode(chunk.as_json()) + "\n" for chunk in outcome.chunks])
            # Some readers of JSON Lines take these for line ends.
            sys.stdout.write(lines.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029").replace("\x85", "\\u0085"))
            show(outcome.diagnostics)
            tally.add(outcome)
            progress("Documents", tally.documents, None)
    sys.stdout.flush()
    tally.close("Chunked")
