"""Reading the text that a context names: `docs/a.md`, `docs/a.md:3-9,20` or `manual.pdf#page=2`."""

import re

from atomc.retrieval.engine import Snapshot
from atomc.retrieval.pack.draft import Texts
from atomc.retrieval.pack.excerpts import Excerpts, Piece

_NUMBERS = r"\d{1,9}(?:-\d{1,9})?"
_REFERENCE = re.compile(rf"(?P<path>.*?)(?:(?P<unit>:|#page=)(?P<spans>{_NUMBERS}(?:,{_NUMBERS})*))?", re.DOTALL)


def pieces_at(snapshot: Snapshot, name: str) -> list[Piece]:
    """Return the whole passages that a reference touches, in order. There are none if it names no document."""
    found = _REFERENCE.fullmatch(name.encode(errors="replace").decode().removeprefix("./"))
    assert found
    cards = snapshot.cards(f"under:{found['path']}".casefold())
    texts = Texts(snapshot)
    passages = [texts.passage(it.id) for it in cards if it.passage and it.passage.source == found["path"]]
    pieces = [Piece(it, it.whole) for it in sorted(passages, key=lambda it: it.position[:2])]
    if not found["spans"]:
        return pieces
    spans = [(int(span.split("-")[0]), int(span.split("-")[-1])) for span in found["spans"].split(",")]

    def is_touched(piece: Piece) -> bool:
        first, last = piece.lines if found["unit"] == ":" else (piece.passage.position.page,) * 2
        return first is not None and last is not None and any(first <= end and start <= last for start, end in spans)

    return list(filter(is_touched, pieces))


def text_at(snapshot: Snapshot, name: str) -> str:
    return "".join(Excerpts(pieces_at(snapshot, name)).segments())
