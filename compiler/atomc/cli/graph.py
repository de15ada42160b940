"""`atomc graph`."""

import sys
from pathlib import Path

import click

from atomc.cli import options
from atomc.cli.messages import no_such, safe

#: The default of Mermaid 11, which a diagram cannot raise.
_MERMAIDS_MOST_EDGES = 500


@click.command("graph")
@click.argument("atom_id", metavar="[ID]", required=False)
@options.count("--depth", least=1, default=2, help="Follow this many edges.")
@click.option(
    "--verb", "verbs", multiple=True, metavar="NAME", help="Only edges with this verb; repeat it for several."
)
@options.compiled
@options.output_format("tree", "mermaid", "dot")
def command(atom_id: str | None, depth: int, verbs: tuple[str, ...], folder: Path | None, style: str) -> None:
    """Draw the edges around an atom, or all of them.

    In a tree, (*) marks an atom whose edges are shown in another place.
    """
    from atomc.publish import diagrams
    from atomc.publish.edges import Edges

    with options.open_catalogue(folder) as catalogue:
        centre = None if atom_id is None else catalogue.named(atom_id)
        edges = Edges(cards := catalogue.cards(), verbs)
    if verbs and not any(edges.outgoing.values()):
        known = {verb for card in cards for verb, _ in card.all_links()}
        raise click.UsageError(no_such("No edge has the verb", verbs[0], known))
    forest = diagrams.around(edges, centre, depth) if centre else diagrams.whole(edges, depth, with_unlinked=not verbs)
    draw = {"tree": diagrams.tree, "mermaid": diagrams.mermaid, "dot": diagrams.dot}[style]
    sys.stdout.writelines(f"{safe(line)}\n" for line in draw(edges, forest))
    if style == "mermaid" and (count := len(diagrams.drawn(forest)[1])) > _MERMAIDS_MOST_EDGES:
        advice = "name an atom, lower --depth, or use --format dot"
        click.echo(
            f"Mermaid 11 draws at most {_MERMAIDS_MOST_EDGES} edges, and this has {count:,}: {advice}.", err=True
        )
