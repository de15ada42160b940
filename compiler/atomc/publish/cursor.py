"""Cursor rules: one an atom, attached by its globs, or else offered by its claim."""

import re
from pathlib import Path

from atomc.language.entry import ALWAYS_APPLY
from atomc.publish.files import Export, marked_export
from atomc.publish.selection import Selection, atom_names
from atomc.support.files.markers import marker
from atomc.support.rendering import render

_CHOICE = re.compile(r"\{([^{}]*,[^{}]*)\}")
_MOST_GLOBS = 1000


def export(selection: Selection, top: Path) -> Export:
    names, texts = atom_names(selection.cards), {}
    for card in selection.cards:
        # The front matter is not YAML: Cursor reads each line bare, and splits the globs at every comma.
        variables = {"description": re.sub("-{3,}", "—", card.line), "globs": ", ".join(_expanded(card.globs))}
        texts[f"{names[card.id]}.mdc"] = render(
            "exports/rule.mdc.j2",
            page=selection.page(card),
            always=ALWAYS_APPLY in card.tags,
            marker=marker("export cursor"),
            **variables,
        )
    return marked_export("export cursor", top, texts, ["*.mdc"])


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
