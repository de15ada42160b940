"""Options that several commands share, so that they are spelt and explained alike."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

F = TypeVar("F", bound=Callable[..., Any])

strict = click.option("--strict/--no-strict", default=None, help="Fail on warnings too.")
tokenizer = click.option(
    "--tokenizer", metavar="NAME", help="o200k_base, another tiktoken encoding, estimate or hf:NAME_OR_PATH."
)
jobs = click.option(
    "-j", "--jobs", type=click.IntRange(1), metavar="N", help="Processes.  [default: every core, if it pays]"
)


def output_format(*choices: str) -> Callable[[F], F]:
    """`--format`, as the parameter `style`. The first choice is the default."""
    return click.option("--format", "style", type=click.Choice(choices), default=choices[0], show_default=True)
