"""Exporting an Agent Skill for each domain. It lists the atoms' claims, and has the atoms as reference files."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from atomc.publish.files import Export, marked_export
from atomc.publish.selection import Selection, atom_names, file_names, topics
from atomc.retrieval.card import Card
from atomc.support.files.markers import marker
from atomc.support.rendering import render
from atomc.support.text.prose import cut
from atomc.support.text.yaml_output import quote

#: The characters that agents allow for all skills' names and descriptions together.
_LISTING_CHARACTERS = 8000
_MIN_DESCRIPTION, _MAX_DESCRIPTION = 120, 1024
#: A skill's body should stay under 5,000 tokens, and this leaves room for the text around the list.
_LIST_TOKENS = 4200
#: Claude refuses a skill whose name holds one of these.
_RESERVED = re.compile("(?i)claude|anthropic")


def export(selection: Selection, root: Path) -> Export:
    names = file_names({domain: _RESERVED.sub("ai", domain) for domain in selection.domains})
    share = (_LISTING_CHARACTERS - sum(map(len, names.values()))) // max(1, len(names))
    room = max(_MIN_DESCRIPTION, min(_MAX_DESCRIPTION, share))
    texts: dict[str, str] = {}
    for domain, cards in selection.domains.items():
        name, files = names[domain], atom_names(cards)
        texts |= {
            f"{name}/references/{files[it.id]}.md": f"{selection.page(it)}\n{marker('export skills')}\n" for it in cards
        }
        lines = [f"- {it.line} ([{it.kind}](references/{files[it.id]}.md))" for it in cards]
        pages = list(_split_into_pages(lines, selection.catalogue.tokenizer.count))
        if len(pages) > 1:
            lines, first = [], 0
            for number, page in enumerate(pages, 1):
                texts[f"{name}/index-{number}.md"] = "\n".join([*page, "", marker("export skills"), ""])
                lines.append(
                    f"- [{files[cards[first].id]} to {files[cards[first + len(page) - 1].id]}](index-{number}.md)"
                )
                first += len(page)
        variables = {"name": quote(name), "description": quote(_description(domain, cards, room)), "domain": domain}
        texts[f"{name}/SKILL.md"] = render(
            "exports/skill.md.j2", lines=lines, is_paged=len(pages) > 1, marker=marker("export skills"), **variables
        )
    return marked_export("export skills", root, texts, ["*/*.md", "*/references/*.md"])


def _description(domain: str, cards: list[Card], room: int) -> str:
    """Describe a skill in `room` characters. A domain with one root atom uses that atom's description."""
    included = {target for card in cards for target in card.targets("includes")}
    roots = [card for card in cards if card.id not in included]
    text = f"This team's guidance on {domain}. Use it for work that touches: {', '.join(topics(cards, domain)[:200])}."
    if len(roots) == 1 and roots[0].kind in ("section", "passage", "collection"):
        own = roots[0].description or roots[0].claim
        text = own if re.search(r"(?i)\b(use|when)\b", own) else f"{own} {text}"
    # Agents refuse angle brackets here, and the validator takes three hyphens for the end of the front matter.
    text = re.sub("-{3,}", "—", " ".join(text.split())).replace("<", "‹").replace(">", "›")
    return text if len(text) <= room else cut(text, lambda part: len(part) <= room) or text[:room]


def _split_into_pages(lines: list[str], count: Callable[[str], int]) -> Iterator[list[str]]:
    page, used = list[str](), 0
    for line in lines:
        if page and used + count(line) + 1 > _LIST_TOKENS:
            yield page
            page, used = [], 0
        page.append(line)
        used += count(line) + 1
    yield page
