"""`atomc search`."""

import contextlib
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from atomc.cli import options
from atomc.cli.messages import json_line, safe

if TYPE_CHECKING:
    from atomc.retrieval.rank.search import Hit

_EXCERPT = 200


@click.command("search", context_settings={"ignore_unknown_options": True})
@click.argument("query", required=False)
@options.compiled
@options.path("--store", metavar="FILE", help="Search this store, not the compiled atoms.")
@options.count("-k", least=1, default=10, help="How many results.")
@click.option("--passages", is_flag=True, help="List chunks, not each document's best.")
@click.option("--similar", metavar="ID", help="Find the neighbours of an atom or document.")
@options.filters
@click.option(
    "--mode", type=click.Choice(["lexical", "vector", "hybrid"]), help="[default: hybrid if there are vectors]"
)
@options.base_url
@options.output_format("text", "json")
def command(
    query: str | None, folder: Path | None, store: Path | None, similar: str | None, style: str, **flags: Any
) -> None:
    """Find atoms, or passages of the documents in a store.

    QUERY is any text, or - to read one query a line from standard input.
    """
    from atomc.retrieval.filters import labels
    from atomc.retrieval.rank.search import Searcher, Wanted
    from atomc.retrieval.store.database import Store

    if (query is None) == (similar is None):
        raise click.UsageError("Give either a QUERY or --similar ID.")
    if store and folder:
        raise click.UsageError("--store and --dir cannot be used together.")
    wanted = Wanted(
        flags["k"], flags["passages"], labels(**{key: flags[key] for key in ("kind", "domain", "tag")}), flags["mode"]
    )
    with contextlib.ExitStack() as stack:
        catalogue = None if store else stack.enter_context(options.open_catalogue(folder))
        finder = catalogue or Searcher(stack.enter_context(contextlib.closing(Store(store))), flags["base_url"])
        lines = (
            (line.decode("utf-8-sig", "replace").strip() for line in sys.stdin.buffer)
            if query == "-"
            else [query or ""]
        )
        for line in lines:
            if catalogue:
                catalogue.refresh()
            hits = finder.search(line, wanted) if similar is None else finder.similar(similar, wanted)
            if catalogue and not hits and (remark := options.unmatched(catalogue, wanted.labels)):
                click.echo(remark, err=True)
            if style == "json":
                click.echo(json_line([hit.as_json() for hit in hits]))
                continue
            for hit in hits:
                claim = catalogue and not wanted.passages and catalogue.card(hit.id).line
                click.echo(
                    f"{safe(hit.id)}{'' if claim else _place(hit)}\n    {safe(claim or _excerpt(hit.text, line))}"
                )
            click.echo("" if hits else "Nothing was found.", err=not hits, nl=not hits or query == "-")


def _place(hit: "Hit") -> str:
    return f"  {hit.start}-{hit.end}" + (f", page {hit.page}" if hit.page else "")


def _excerpt(text: str, query: str) -> str:
    """The stretch with most of the query's words."""
    from atomc.retrieval.index.terms import query_terms

    line, words = " ".join(text.split()), [word[: max(4, len(word) - 2)] for word in query_terms(query)]
    starts = [line.rfind(" ", max(0, at - 20), at) + 1 or at for at in range(0, max(1, len(line) - _EXCERPT // 2), 40)]
    start = max(starts, key=lambda at: sum(word in line[at : at + _EXCERPT].lower() for word in words))
    return "…" * (start > 0) + line[start : start + _EXCERPT] + "…" * (start + _EXCERPT < len(line))
