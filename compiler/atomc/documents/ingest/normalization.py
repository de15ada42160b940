"""A document's text with its line ends and control characters normalised, and the way back to its offsets."""

import re
from bisect import bisect_left

from atomc.documents.document import Document

_CONTROLS = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Every offset is kept, unless the text has CRLF."""
    return _CONTROLS.sub(" ", text.replace("\r\n", "\n").replace("\r", "\n").replace("\f", "\n"))


class Normalised:
    """Cutting this text, and not the original, gives the same atoms from a Windows checkout as from any other."""

    def __init__(self, original: Document) -> None:
        self.original = original
        crlf = [found.start() for found in re.finditer("\r\n", original.text)]
        #: The offsets in the new text before which a CR was dropped.
        self._dropped = [at - count for count, at in enumerate(crlf)]
        pages = tuple(start - bisect_left(crlf, start) for start in original.pages)
        self.document = original._replace(text=printable(original.text), pages=pages)

    def offset(self, at: int) -> int:
        return at + bisect_left(self._dropped, at)
