"""llms.txt: a title, a line about it, and for each domain a list of links with notes."""

from pathlib import Path

from atomc.publish.files import Export, owned
from atomc.publish.selection import Shelf, title_of
from atomc.retrieval.compiled import Card
from atomc.support.files.marks import mark
from atomc.support.rendering import render
from atomc.support.text.markdown import as_label


def export(shelf: Shelf, path: Path, link_prefix: str | None) -> Export:
    """Links lead from the file to the compiled folder, or with `link_prefix` to where that is published."""

    def line(card: Card) -> str:
        url = shelf.url_from(shelf.catalogue.folder.path if link_prefix else path.parent, card)
        return f"- [{as_label(card.name)}]({link_prefix.rstrip('/') + '/' if link_prefix else ''}{url}): {card.line}"

    domains = {domain: [*map(line, cards)] for domain, cards in shelf.domains.items()}
    title = title_of(shelf.cards)
    text = render(
        "exports/llms.txt.j2", title=title, count=len(shelf.cards), domains=domains, mark=mark("export llms-txt")
    )
    return owned("export llms-txt", path.parent, {path.name: text}, ())
