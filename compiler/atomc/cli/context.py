"""`atomc context`."""

import sys
from pathlib import Path
from typing import Any

import click

from atomc.cli import options
from atomc.cli.messages import counted, print_json, safe


@click.command("context")
@click.argument("task")
@options.count("--budget", least=0, default=1500, help="The most tokens.")
@click.option("--when", multiple=True, metavar="KEY:VALUE", help="A condition that holds, for contracts.")
@options.compiled
@options.filters
@options.output_format("text", "json")
def command(task: str, budget: int, folder: Path | None, when: tuple[str, ...], style: str, **filters: Any) -> None:
    """Print the knowledge for a task, as Markdown that fits a budget.

    TASK is any text, or - for standard input. Why each atom is there, or is not, goes to standard error.
    """
    from atomc.retrieval.filters import labels
    from atomc.retrieval.pack.context import context

    task = sys.stdin.buffer.read().decode(errors="replace") if task == "-" else task
    with options.open_catalogue(folder) as catalogue:
        made = context(catalogue, task, budget, when, labels(**filters))
        if not made.atoms and (remark := options.unmatched(catalogue, labels(**filters))):
            click.echo(remark, err=True)
    if style == "json":
        print_json(made.as_json())
        return
    sys.stdout.write(made.text)
    sys.stdout.flush()
    lines = [f"{it.level:<8} {it.id}: {it.reason}" for it in made.atoms]
    lines += [f"left out {it.id}: {it.reason}" for it in made.omitted]
    total = f"{counted(len(made.atoms), 'atom')} in {made.tokens:,} of {budget:,} tokens."
    closing = total if lines else "No atom is about this task."
    click.echo("\n".join([*[""] * bool(made.text), *map(safe, lines), closing]), err=True)
