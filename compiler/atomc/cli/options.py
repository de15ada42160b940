"""Options that several commands share, so that they are spelt and explained alike."""

import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from atomc.build.paths import compiled_folder
from atomc.config import CLEANING_STEPS

if TYPE_CHECKING:
    from atomc.retrieval.catalogue import Catalogue

F = TypeVar("F", bound=Callable[..., Any])

strict = click.option("--strict/--no-strict", default=None, help="Fail on warnings too.")
tokenizer = click.option(
    "--tokenizer", metavar="NAME", help="o200k_base, another tiktoken encoding, estimate or hf:NAME_OR_PATH."
)
jobs = click.option(
    "-j", "--jobs", type=click.IntRange(1), metavar="N", help="Processes.  [default: every core, if it pays]"
)
# It is no setting of atomc.toml, because a repository must not choose where the user's key is sent.
base_url = click.option(
    "--base-url", metavar="URL", envvar="ATOMC_BASE_URL", help="An OpenAI-compatible server.  [default: Ollama]"
)
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster with this scheduler.")
compiled = click.option(
    "--dir",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="The compiled folder.  [default: PRIME_DIR, or the project's]",
)


def open_catalogue(folder: Path | None) -> "contextlib.closing[Catalogue]":
    from atomc.retrieval.catalogue import Catalogue

    return contextlib.closing(Catalogue(compiled_folder(folder)))


def output_format(*choices: str) -> Callable[[F], F]:
    """`--format`, as the parameter `style`. The first choice is the default."""
    return click.option("--format", "style", type=click.Choice(choices), default=choices[0], show_default=True)


def together(*options: Callable[[Any], Any]) -> Callable[[F], F]:
    def apply(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return apply


def count(flag: str, least: int, help: str) -> Callable[[F], F]:
    return click.option(flag, type=click.IntRange(least), metavar="N", help=help)


documents = click.argument(
    "paths",
    metavar="PATH...",
    nargs=-1,
    required=True,
    type=click.Path(allow_dash=True, readable=False, path_type=Path),
)
sizes = together(
    count("--target", 1, "End a chunk once it has this many tokens.  [default: 512, or the maximum]"),
    count("--max-tokens", 1, "Never exceed this, with context and overlap.  [default: 1.5 times the target]"),
    count("--min-tokens", 0, "Merge smaller pieces.  [default: a tenth of the target]"),
    click.option("--adaptive/--no-adaptive", default=None, help="Pick 300, 500 or 1,000 by the document's size."),
)
reading = together(
    click.option("--clean/--no-clean", default=None, help="Clean all documents, or none.  [default: mail and HTML]"),
    click.option("--skip", multiple=True, type=click.Choice(CLEANING_STEPS), help="Leave out a cleaning step."),
    click.option(
        "--read-as",
        type=click.Choice(["markdown", "text", "html", "eml", "mbox", "pdf"]),
        help="The documents' format.  [default: by name, or else by content]",
    ),
)
chunking = together(
    sizes,
    count("--overlap", 0, "Repeat up to this many tokens of the last chunk.  [default: an eighth of the target]"),
    count("--max-chunks", 1, "Keep only a document's first N chunks."),
    reading,
)
filters = together(
    *(
        click.option(
            f"--{key}", multiple=True, metavar="NAME", help=f"Only atoms with this {key}; repeat it for any of several."
        )
        for key in ("kind", "domain", "tag")
    )
)
