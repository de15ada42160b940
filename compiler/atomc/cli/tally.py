"""The closing summary of a command that reads documents."""

from collections import Counter
from pathlib import Path

import click

from atomc.cli.messages import counted, safe
from atomc.config import CLEANING_STEPS
from atomc.disk import shown
from atomc.documents.chunking import Outcome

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
        click.echo("\n".join([f"{line}.", *self.remarks()]), err=True)
        if self.failed or not self.documents:
            raise SystemExit(1)

    def remarks(self) -> list[str]:
        lines = []
        if self.truncated:
            lines.append(f"Truncated {counted(self.truncated, 'document')} at --max-chunks.")
        if steps := [f"{step} {self.removed[step]:,}" for step in CLEANING_STEPS if self.removed[step]]:
            lines.append(f"Characters removed by cleaning: {', '.join(steps)}.")
        if self.removed["attachments"]:
            lines.append(f"Passed over {counted(self.removed['attachments'], 'attachment')}.")
        if self.passed_over:
            named = ", ".join([safe(shown(path)) for path in self.passed_over[:_MOST_NAMED]])
            more = ", …" if self.passed_over[_MOST_NAMED:] else ""
            lines.append(
                f"Passed over {counted(len(self.passed_over), 'path')} with no document to read: {named}{more}"
            )
        return lines
