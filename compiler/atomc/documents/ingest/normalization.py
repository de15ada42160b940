"""Normalising a document's line ends and control characters, and mapping offsets back to the original."""

import re
from bisect import bisect_left

from atomc.documents.document import Document

_CONTROLS = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Convert line ends to LF and control characters to spaces. Only CRLF changes the length."""
    return _CONTROLS.sub(" ", text.replace("\r\n", "\n").replace("\r", "\n").replace("\f", "\n"))


class NormalisedDocument:
    """Holds the text that ingest splits, so that a Windows checkout gives the same atoms as any other."""

    def __init__(self, original: Document) -> None:
        self.original = original
        crlf = [found.start() for found in re.finditer("\r\n", original.text)]
        #: The offsets in the new text before which a CR was dropped.
        self._dropped = [at - count for count, at in enumerate(crlf)]
        pages = tuple(start - bisect_left(crlf, start) for start in original.pages)
        self.document = original._replace(text=printable(original.text), pages=pages)

    def offset(self, at: int) -> int:
        """Convert an offset in the normalised text to one in the original."""
        return at + bisect_left(self._dropped, at)
