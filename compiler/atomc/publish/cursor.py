"""Exporting a Cursor rule for each atom. Cursor attaches it by its globs, or else chooses it by its claim."""

import re
from pathlib import Path

from atomc.language.entry import ALWAYS_APPLY
from atomc.publish.files import Export, marked_export
from atomc.publish.selection import Selection, atom_names
from atomc.support.files.markers import marker
from atomc.support.rendering import render
from atomc.support.text.globs import expand_braces


def export(selection: Selection, root: Path) -> Export:
    names, texts = atom_names(selection.cards), {}
    for card in selection.cards:
        # The front matter is not YAML: Cursor takes each value literally, and splits the globs at every comma.
        variables = {"description": re.sub("-{3,}", "—", card.line), "globs": ", ".join(expand_braces(card.globs))}
        texts[f"{names[card.id]}.mdc"] = render(
            "exports/rule.mdc.j2",
            page=selection.page(card),
            always=ALWAYS_APPLY in card.tags,
            marker=marker("export cursor"),
            **variables,
        )
    return marked_export("export cursor", root, texts, ["*.mdc"])
