"""A marked block of AGENTS.md, with as much of an index as fits. All else in the file stays byte for byte."""

import re
from bisect import bisect_left
from collections import Counter
from pathlib import Path

from atomc.publish.files import Export
from atomc.publish.selection import Shelf, topics
from atomc.support.diagnostics import AtomcError, Place, diagnose
from atomc.support.files import marks
from atomc.support.files.disk import shown
from atomc.support.files.encoding import read_bytes, unicode_encoding
from atomc.support.rendering import render

#: Codex reads no more than this, and does not say so.
MOST_BYTES = 32 * 1024
_MARKER = re.compile(rb"(?m)^(?:\xef\xbb\xbf)?(<!-- atomc:(begin|end)\b[^\n]*?-->)")
_TOPICS = 8


def export(shelf: Shelf, path: Path, most_bytes: int, most_tokens: int | None) -> Export:
    """`most_bytes` is for the whole file, and `most_tokens` for the block."""
    # CLAUDE.md is often a link to AGENTS.md.
    real = path.resolve() if path.is_symlink() else path
    before, after, newline = _surroundings(real)
    steps = _Steps(shelf, real.parent)

    def whole(step: int) -> bytes:
        return before + steps.block(step).replace("\n", newline).encode() + after

    def fits(step: int) -> bool:
        is_short = most_tokens is None or shelf.catalogue.tokenizer.count(steps.block(step)) <= most_tokens
        return is_short and len(whole(step)) <= most_bytes

    found = bisect_left(range(steps.count), True, key=lambda step: not fits(step))
    best = next((step for step in (steps.count - 1, *reversed(range(found))) if fits(step)), None)
    if best is None:
        message = f"not even an empty index fits: the file would have {len(whole(0)):,} bytes"
        message += f", and the block {shelf.catalogue.tokenizer.count(steps.block(0))} tokens" if most_tokens else ""
        hint = "shorten the rest of the file, or raise `--max-bytes` or `--budget`"
        raise AtomcError(diagnose("over-budget", message, Place(shown(path)), hint=hint))
    return Export({real: whole(best)}, [])


class _Steps:
    """Ever fuller indexes. Domain by domain, the smallest first, each gains a line, then its ids, then its claims."""

    def __init__(self, shelf: Shelf, folder: Path) -> None:
        self._shelf = shelf
        self._compiled = shelf.path_from(folder)
        by_size = sorted(shelf.domains, key=lambda domain: len(shelf.domains[domain]))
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
        return f"{marks.BEGIN}\n{text}{marks.END}"


def _surroundings(path: Path) -> tuple[bytes, bytes, str]:
    """What comes before the block and after it, and the file's line end."""
    name = shown(path)
    data = read_bytes(path, name) if path.exists() else b""
    if unicode_encoding(data) != "UTF-8":
        raise AtomcError(
            diagnose("encoding", "this file is not UTF-8, which agents expect", Place(name), hint="save it so")
        )
    newline = "\r\n" if data.partition(b"\n")[0].endswith(b"\r") else "\n"
    markers = list(_MARKER.finditer(data))
    if not markers:
        gap = newline * (0 if not data else 1 if data.endswith(b"\n") else 2)
        return data + gap.encode(), newline.encode(), newline
    if [marker[2] for marker in markers] != [b"begin", b"end"]:
        place = Place(name, data.count(b"\n", 0, markers[-1].start()) + 1)
        message = "the file must have one `atomc:begin` line and then one `atomc:end` line, or neither"
        raise AtomcError(diagnose("unwritable", message, place, hint="remove what is left of the old block"))
    return data[: markers[0].start(1)], data[markers[1].end() :], newline
