"""Exporting an index of the atoms as a block in AGENTS.md. The rest of the file is kept byte for byte."""

import os
import re
from bisect import bisect_left
from collections import Counter
from functools import cache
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

#: Codex silently ignores whatever comes after this many bytes.
MAX_BYTES = 32 * 1024
_MARKER = re.compile(rb"(?m)^(?:\xef\xbb\xbf)?(<!-- atomc:(begin|end)\b[^\n]*?-->)")
_MAX_TOPICS = 8
#: The levels of detail of a domain, after the first, which lists only its topics.
_WITH_IDS, _WITH_CLAIMS = 2, 3


def export(selection: Selection, path: Path, max_bytes: int = MAX_BYTES, budget: int | None = None) -> Export:
    """Export the largest index that fits. `max_bytes` limits the whole file, and `budget` the block's tokens."""
    # CLAUDE.md is often a link to AGENTS.md.
    real = Path(os.path.realpath(path)) if os.path.islink(path) else path
    original = read_bytes(real, shown(real)) if os.path.exists(real) else None
    around = _surroundings(original or b"", shown(real))
    sizes = _IndexSizes(selection, real.parent)

    def file_with(size: int) -> bytes:
        return around.before + sizes.block(size).replace("\n", around.newline).encode() + around.after

    def fits(size: int) -> bool:
        is_short = budget is None or selection.catalogue.tokenizer.count(sizes.block(size)) <= budget
        return is_short and len(file_with(size)) <= max_bytes

    found = bisect_left(range(sizes.count), True, key=lambda size: not fits(size))
    best = next((size for size in (sizes.count - 1, *reversed(range(found))) if fits(size)), None)
    if best is None:
        message = f"not even an empty index fits: the file would have {len(file_with(0)):,} bytes"
        message += f", and the block {selection.catalogue.tokenizer.count(sizes.block(0))} tokens" if budget else ""
        hint = "shorten the rest of the file, or raise `--max-bytes` or `--budget`"
        raise AtomcError(diagnose("over-budget", message, Place(shown(path)), hint=hint))
    return Export(
        OwnedFolder(real.parent), {real.name: file_with(best)}, lambda _: True, originals={real.name: original}
    )


class _IndexSizes:
    """Renders the index in `count` sizes, each of which adds detail to one domain.

    First each domain gets a line of topics, the largest domain first. Then each gets its ids, and then each gets its
    claims, the smallest first.
    """

    def __init__(self, selection: Selection, folder: Path) -> None:
        self._selection = selection
        self._compiled = unicode_name(selection.path_from(folder))
        by_size = sorted(selection.domains, key=lambda domain: len(selection.domains[domain]))
        self._order = [*reversed(by_size), *by_size, *by_size]
        self._topics = cache(lambda domain: topics(selection.domains[domain], domain)[:_MAX_TOPICS])
        self.count = len(self._order) + 1

    def block(self, size: int) -> str:
        detail = Counter(self._order[:size])
        brief, full = [], {}
        for domain, cards in self._selection.domains.items():
            if detail[domain] == _WITH_CLAIMS:
                full[domain] = [f"- `{card.id}`: {card.line}" for card in cards]
            elif detail[domain]:
                has_ids = detail[domain] == _WITH_IDS
                about = [f"`{card.id}`" for card in cards] if has_ids else self._topics(domain)
                brief.append(f"- **{domain}** ({len(cards)}): {', '.join(about)}")
        unlisted = len(self._selection.domains) - len(detail)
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
