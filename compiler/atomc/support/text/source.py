"""Converting offsets in a file's text to lines and columns."""

from bisect import bisect_right
from itertools import accumulate

from atomc.support.diagnostics import Place


class Source:
    """A file's text, with LF line ends, and its name in diagnostics."""

    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self.text = text
        self._line_starts: list[int] = []

    def place(self, start: int, end: int) -> Place:
        """Return the line and columns of the text between two offsets, clipped to its first line."""
        starts = self._line_starts
        if not starts:
            starts += accumulate((len(line) + 1 for line in self.text.split("\n")), initial=0)
        line = min(bisect_right(starts, start), len(starts) - 1)
        origin = starts[line - 1] - 1
        return Place(self.name, line, start - origin, max(start + 1, min(end, starts[line] - 1)) - origin)
