"""The closing summary of a command that reads documents."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import click

from atomc.cli.messages import counted, safe
from atomc.documents.chunking import Outcome
from atomc.support.config import CLEANING_STEPS
from atomc.support.files.disk import shown

_MOST_NAMED = 5


class Tally:
    def __init__(self) -> None:
        self.documents = self.failed = self.truncated = self.chunks = self.tokens = 0
        self.removed: Counter[str] = Counter()
        self.passed_over: list[Path] = []

    def add(self, outcome: Outcome) -> None:
        self.documents += bool(outcome.chunks)
        self.failed += any(found.severity == "error" for found in outcome.diagnostics)
        self.truncated += bool(outcome.chunks and outcome.chunks[0].truncated)
        self.chunks += len(outcome.chunks)
        self.tokens += sum(chunk.tokens for chunk in outcome.chunks)
        self.removed.update(outcome.tally)

    def close(self) -> None:
        """Print the summary, and exit with 1 if a document failed or there was none."""
        line = f"Chunked {counted(self.documents, 'document')} into {counted(self.chunks, 'chunk')}"
        line += f" of {counted(self.tokens, 'token')}" + (f"; {self.failed:,} failed" if self.failed else "")
        click.echo(f"{line}.", err=True)
        print_omissions(self.removed, self.passed_over, self.truncated)
        if self.failed or not self.documents:
            raise SystemExit(1)


def print_omissions(removed: Counter[str], passed_over: Sequence[Path], truncated: int = 0) -> None:
    """Say what was left out."""
    if truncated:
        click.echo(f"Truncated {counted(truncated, 'document')} at --max-chunks.", err=True)
    if steps := [f"{step} {removed[step]:,}" for step in CLEANING_STEPS if removed[step]]:
        click.echo(f"Characters removed by cleaning: {', '.join(steps)}.", err=True)
    if removed["attachments"]:
        click.echo(f"Passed over {counted(removed['attachments'], 'attachment')}.", err=True)
    if passed_over:
        named = ", ".join([safe(shown(path)) for path in passed_over[:_MOST_NAMED]])
        more = ", …" if passed_over[_MOST_NAMED:] else ""
        what = counted(len(passed_over), "path")
        click.echo(f"Passed over {what} (git-ignored, or not a document): {named}{more}", err=True)
