"""Cursor rules: one an atom, attached by its globs, or else offered by its claim."""

import re
from pathlib import Path

from atomc.language.entry import ALWAYS_APPLY
from atomc.publish.files import Export, owned
from atomc.publish.selection import Shelf, atom_names
from atomc.support.files.marks import mark
from atomc.support.rendering import render

_CHOICE = re.compile(r"\{([^{}]*,[^{}]*)\}")
_MOST_GLOBS = 1000


def export(shelf: Shelf, top: Path) -> Export:
    names, texts = atom_names(shelf.cards), {}
    for card in shelf.cards:
        # The front matter is not YAML: Cursor reads each line bare, and splits the globs at every comma.
        variables = {"description": re.sub("-{3,}", "—", card.line), "globs": ", ".join(_expanded(card.globs))}
        texts[f"{names[card.id]}.mdc"] = render(
            "exports/rule.mdc.j2",
            page=shelf.page(card),
            always=ALWAYS_APPLY in card.tags,
            mark=mark("export cursor"),
            **variables,
        )
    return owned("export cursor", top, texts, top.glob("*.mdc"))


def _expanded(globs: list[str]) -> list[str]:
    """`*.{ts,tsx}` as `*.ts` and `*.tsx`."""
    done, pending = list[str](), globs[::-1]
    while pending:
        glob = pending.pop()
        if (choice := _CHOICE.search(glob)) and len(done) + len(pending) < _MOST_GLOBS:
            pending += [glob[: choice.start()] + it + glob[choice.end() :] for it in reversed(choice[1].split(","))]
        else:
            done += [" ".join(part.split()) for part in glob.split(",") if part.strip()]
    return list(dict.fromkeys(done))
