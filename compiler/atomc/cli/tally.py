"""The closing summary of a command that reads documents."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import click

from atomc.cli.messages import counted, safe
from atomc.documents.streaming import Totals
from atomc.support.config import CLEANING_STEPS
from atomc.support.files.disk import shown

_MOST_NAMED = 5


def print_totals(totals: Totals) -> None:
    line = f"Chunked {counted(totals.documents, 'document')} into {counted(totals.chunks, 'chunk')}"
    line += f" of {counted(totals.tokens, 'token')}" + (f"; {totals.failed:,} failed" if totals.failed else "")
    click.echo(f"{line}.", err=True)
    print_omissions(totals.removed, totals.passed_over, totals.truncated)


def print_omissions(removed: Counter[str], passed_over: Sequence[Path], truncated: int = 0) -> None:
    """Print what truncation, cleaning and the folder walk left out."""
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
