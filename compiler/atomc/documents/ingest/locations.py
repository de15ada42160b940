"""Finding the line or page of its file on which each passage starts."""

import os
import re
from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from atomc.documents.document import Document
from atomc.documents.includes.expansion import INCLUDED
from atomc.documents.ingest.node import Node
from atomc.language.locations import LINES, PAGES

_LINE_END = re.compile(r"\r\n?|\n")


class SkippedLines(NamedTuple):
    """The lines of a file that its document leaves out: atomc's exported block."""

    first: int
    length: int


def skipped_lines(whole: bytes, kept: bytes) -> SkippedLines:
    """Compare a file with what is left of it once a run of lines is removed."""
    if len(whole) == len(kept):
        return SkippedLines(1, 0)
    before = os.path.commonprefix([whole, kept]) or b""  # noqa: RUF071 (these are not paths)
    first, in_whole, in_kept = (len((data + b".").splitlines()) for data in (before, whole, kept))
    return SkippedLines(first, in_whole - in_kept)


def locations(
    top: Node, document: Document, skipped: SkippedLines, line_numbers: Sequence[int]
) -> dict[str, dict[str, int]]:
    """Return a document's table under its key, or nothing if it has no pages and its text is not the file's own.

    If files were included, `line_numbers` has each line's number in the file. A passage with such text is left out.
    """
    passages = top.passages()
    if document.pages:
        return {PAGES: {node.id: node.page or 1 for node in passages}}
    if document.is_converted:
        return {}
    ends = [found.end() for found in _LINE_END.finditer(document.text)]
    lines = {node.id: bisect_right(ends, node.start) + 1 for node in passages}
    if line_numbers:
        spans = {node.id: line_numbers[lines[node.id] - 1 : bisect_right(ends, node.end - 1) + 1] for node in passages}
        lines = {name: numbers[0] for name, numbers in spans.items() if INCLUDED not in numbers}
    return {LINES: {name: line + skipped.length if line >= skipped.first else line for name, line in lines.items()}}
