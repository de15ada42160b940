"""A marked block of AGENTS.md, with as much of an index as fits. All else in the file stays byte for byte."""

import os
import re
from bisect import bisect_left
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from atomc.publish.files import Export
from atomc.publish.selection import Selection, topics
from atomc.support.diagnostics import AtomcError, Place, diagnose
from atomc.support.files import markers
from atomc.support.files.disk import shown, unicode_name
from atomc.support.files.encoding import read_bytes, unicode_encoding
from atomc.support.files.owned import OwnedFolder
from atomc.support.rendering import render

#: Codex reads no more than this, and does not say so.
MAX_BYTES = 32 * 1024
_MARKER = re.compile(rb"(?m)^(?:\xef\xbb\xbf)?(<!-- atomc:(begin|end)\b[^\n]*?-->)")
_TOPICS = 8


def export(selection: Selection, path: Path, max_bytes: int = MAX_BYTES, budget: int | None = None) -> Export:
    """`max_bytes` is for the whole file, and `budget` for the block."""
    # CLAUDE.md is often a link to AGENTS.md.
    real = Path(os.path.realpath(path)) if os.path.islink(path) else path
    original = read_bytes(real, shown(real)) if os.path.exists(real) else None
    around = _surroundings(original or b"", shown(real))
    steps = _Steps(selection, real.parent)

    def whole(step: int) -> bytes:
        return around.before + steps.block(step).replace("\n", around.newline).encode() + around.after

    def fits(step: int) -> bool:
        is_short = budget is None or selection.catalogue.tokenizer.count(steps.block(step)) <= budget
        return is_short and len(whole(step)) <= max_bytes

    found = bisect_left(range(steps.count), True, key=lambda step: not fits(step))
    best = next((step for step in (steps.count - 1, *reversed(range(found))) if fits(step)), None)
    if best is None:
        message = f"not even an empty index fits: the file would have {len(whole(0)):,} bytes"
        message += f", and the block {selection.catalogue.tokenizer.count(steps.block(0))} tokens" if budget else ""
        hint = "shorten the rest of the file, or raise `--max-bytes` or `--budget`"
        raise AtomcError(diagnose("over-budget", message, Place(shown(path)), hint=hint))
    return Export(OwnedFolder(real.parent), {real.name: whole(best)}, lambda _: True, originals={real.name: original})


class _Steps:
    """Ever fuller indexes. Domain by domain, the smallest first, each gains a line, then its ids, then its claims."""

    def __init__(self, selection: Selection, folder: Path) -> None:
        self._shelf = selection
        self._compiled = unicode_name(selection.path_from(folder))
        by_size = sorted(selection.domains, key=lambda domain: len(selection.domains[domain]))
        self._order = [*reversed(by_size), *by_size, *by_size]
        self.count = len(self._order) + 1

    def block(self, step: int) -> str:
        detail = Counter(self._order[:step])
        brief, full = [], {}
        for domain, cards in self._shelf.domains.items():
            if detail[domain] == 3:
                full[domain] = [f"- `{card.id}`: {card.line}" for card in cards]
            elif detail[domain]:
                about = [f"`{card.id}`" for card in cards] if detail[domain] == 2 else topics(cards, domain)[:_TOPICS]
                brief.append(f"- **{domain}** ({len(cards)}): {', '.join(about)}")
        unlisted = len(self._shelf.domains) - len(detail)
        text = render("exports/agents.md.j2", compiled=self._compiled, brief=brief, full=full, unlisted=unlisted)
        return f"{markers.BEGIN}\n{text}{markers.END}"


class _Surroundings(NamedTuple):
    before: bytes
    after: bytes
    newline: str


def _surroundings(data: bytes, name: str) -> _Surroundings:
    """Split a file around atomc's block. In a file without one, the block goes at the end."""
    if unicode_encoding(data) != "UTF-8":
        raise AtomcError(
            diagnose("encoding", "this file is not UTF-8, which agents expect", Place(name), hint="save it as UTF-8")
        )
    newline = "\r\n" if data.partition(b"\n")[0].endswith(b"\r") else "\n"
    found = list(_MARKER.finditer(data))
    if not found:
        gap = newline * (0 if not data else 1 if data.endswith(b"\n") else 2)
        return _Surroundings(data + gap.encode(), newline.encode(), newline)
    if [marker[2] for marker in found] != [b"begin", b"end"]:
        place = Place(name, data.count(b"\n", 0, found[-1].start()) + 1)
        message = "the file must have one `atomc:begin` line and then one `atomc:end` line, or neither"
        raise AtomcError(diagnose("unwritable", message, place, hint="remove what is left of the old block"))
    return _Surroundings(data[: found[0].start(1)], data[found[1].end() :], newline)
