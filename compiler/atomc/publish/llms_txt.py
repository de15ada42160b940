"""Exporting llms.txt: a title, a description, and for each domain a list of links with notes."""

from pathlib import Path

from atomc.publish.files import Export, marked_export
from atomc.publish.selection import Selection, title_of
from atomc.retrieval.card import Card
from atomc.support.files.markers import marker
from atomc.support.rendering import render
from atomc.support.text.markdown import as_label


def export(selection: Selection, path: Path, link_prefix: str | None = None) -> Export:
    """Export links to the compiled folder: relative ones, or with `link_prefix` to where it is published."""

    def line(card: Card) -> str:
        url = selection.url_from(selection.catalogue.folder.path if link_prefix else path.parent, card)
        return f"- [{as_label(card.name)}]({link_prefix.rstrip('/') + '/' if link_prefix else ''}{url}): {card.line}"

    domains = {domain: [*map(line, cards)] for domain, cards in selection.domains.items()}
    title, count = title_of(selection.cards), len(selection.cards)
    text = render("exports/llms.txt.j2", title=title, count=count, domains=domains, marker=marker("export llms-txt"))
    return marked_export("export llms-txt", path.parent, {path.name: text})
