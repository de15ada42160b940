"""The one layout of a `.prime` file. Values keep their spelling, and comments their neighbours."""

import re
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from atomc.language.syntax.literals import BLOCK_MARKER
from atomc.language.syntax.tree import Comment, Declaration, Field, List, Object, Scalar, SyntaxTree, Value

WIDTH = 100
_STEP = "  "
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
#: An unquoted item that reads as a line of its own. On one line, its commas would split it.
_LINE_LIKE = re.compile(r'[\w@/-]+\s+-?\w|[^"]*,|.*:$')
_HEADER_WORD = re.compile(r"//[^\n]*|/\*[\s\S]*?\*/|([\w@/-]+?(?=//|/\*|[^\w@/-]|\Z)|:)", re.ASCII)


class _Line(NamedTuple):
    """Something that starts a line: a field or an item, with its indentation and what follows it."""

    node: Field | Value
    indent: str
    comma: str = ""


def format_document(document: SyntaxTree) -> str:
    return _Formatter(document).text()


class _Formatter:
    def __init__(self, document: SyntaxTree) -> None:
        self._document = document
        self._source = document.source.text
        self._comments = deque(document.comments)
        self._lines: list[str] = []
        #: The offset in the source up to which everything is written.
        self._at = 0
        #: Whether a blank line may come next: not at the start of the file or of brackets.
        self._may_part = False

    def text(self) -> str:
        for node in self._document.declarations:
            self._declaration(node)
        self._comments_before(len(self._source), "")
        return "".join([f"{line}\n" for line in self._lines])

    def _declaration(self, node: Declaration) -> None:
        for decorator in node.decorators:
            self._comments_before(decorator.start, "")
            self._start(decorator.start, decorator.text)
            self._finish(decorator.end, node.start if decorator is node.decorators[-1] else None)
            self._may_part = bool(self._comments) and self._comments[0].start < node.start
        self._comments_before(node.start, "")
        header = " ".join(filter(None, _HEADER_WORD.findall(self._source[node.start : node.end])))
        self._start(node.start, f"{header} ")
        if node.body.fields or self._has_comments(node.body):
            self._broken(node.body, "")
        else:
            self._lines[-1] += "{}"
        following = self._document.declarations[-1] is not node
        commented = self._finish(node.body.end)
        # A comment that goes on from the closing line may be one licence credit, which a gap would cut.
        goes_on = commented and self._comments and self._source[self._at : self._comments[0].start].isspace()
        if following and not goes_on:
            self._lines.append("")

    def _start(self, start: int, text: str) -> None:
        """Begin a line, after one blank line if the source has any."""
        if self._may_part and self._lines[-1] and _BLANK_LINE.search(self._source, self._at, start):
            self._lines.append("")
        self._lines.append(text)
        self._may_part = True

    def _finish(self, end: int, limit: int | None = None) -> bool:
        """End a line with the comments that follow `end` directly. Returns whether there were any."""
        self._at = end
        while self._comments and (limit is None or self._comments[0].start < limit):
            if self._comments[0].start < self._at or self._source[self._at : self._comments[0].start].strip(" \t\xa0,"):
                break
            self._lines[-1] += f" {self._take()}"
        return self._at != end

    def _take(self) -> str:
        comment = self._comments.popleft()
        self._at = max(self._at, comment.end)
        return comment.text.rstrip()

    def _comments_before(self, end: int, indent: str) -> None:
        while self._comments and self._comments[0].start < end:
            self._start(self._comments[0].start, indent)
            self._lines[-1] += self._take()

    def _has_comments(self, value: Value) -> bool:
        return bool(self._comments) and self._comments[0].start < value.end

    def _broken(self, value: List | Object, indent: str) -> None:
        opener, closer = "[]" if isinstance(value, List) else "{}"
        inner = indent + _STEP
        self._lines[-1] += opener
        self._finish(value.start + 1)
        self._may_part = False
        lines = _item_lines(value, inner) if isinstance(value, List) else [_Line(it, inner) for it in value.fields]
        for line in lines:
            self._line(line)
        self._comments_before(value.end, inner)
        self._lines.append(indent + closer)
        self._may_part = True

    def _line(self, line: _Line) -> None:
        node, indent, comma = line
        value = node.value if isinstance(node, Field) else node
        self._comments_before(node.start, indent)
        self._start(node.start, indent)
        # Comments between a key and its value move above the field.
        while self._comments and self._comments[0].start < value.start:
            self._lines[-1:] = [indent + self._take(), indent]
        self._lines[-1] += f"{self._spelling(node)}: " if isinstance(node, Field) else ""
        if isinstance(value, Scalar) and value.type == "BLOCK":
            self._lines[-1] += f"| {self._take()}" if self._has_comments(value) else "|"
            self._lines += [text and indent + _STEP + text for text in value.text.split("\n") if value.text]
        elif isinstance(value, Scalar):
            # Left last on its line, a lone `|` would open a block; and a prose line loses one final comma.
            guard = BLOCK_MARKER.match(value.text) or value.text.endswith(",")
            self._lines[-1] += self._spelling(value) + ("," if guard and value.type == "EXPRESSION" else comma)
        else:
            flat = None if self._has_comments(value) else self._flat(value, WIDTH - len(self._lines[-1]) - len(comma))
            if flat is None:
                self._broken(value, indent)
            self._lines[-1] += (flat or "") + comma
        self._finish(value.end)

    def _spelling(self, node: Field | Scalar | Comment) -> str:
        return self._source[node.start : node.end]

    def _flat(self, value: Value, room: int) -> str | None:
        """A value on one line, if that is safe and there is room."""
        if isinstance(value, Scalar):
            text = self._spelling(value)
            unsafe = value.type == "BLOCK" or "\n" in text or (value.type == "EXPRESSION" and "//" in text)
            return None if unsafe or len(text) > room else text
        if isinstance(value, List) and (_are_lines(value.items) or _are_references(value.items)):
            return None
        parts: list[str] = []
        left = room - (0 if isinstance(value, List) else 2)
        for child in value.items if isinstance(value, List) else value.fields:
            key = f"{self._spelling(child)}: " if isinstance(child, Field) else ""
            part = self._flat(child.value if isinstance(child, Field) else child, left - len(key) - 2)
            if part is None or "\n" in key:
                return None
            parts.append(key + part)
            left -= len(parts[-1]) + 2
        text = ", ".join(parts)
        flat = f"[{text}]" if isinstance(value, List) else f"{{ {text} }}" if parts else "{}"
        return flat if len(flat) <= max(room, 2) else None


def indents(items: Sequence[Value]) -> list[int]:
    """How far each item stands in from the leftmost. That counts only in pseudo-code, so elsewhere it is 0."""
    own = [item.indent if isinstance(item, Scalar) else -1 for item in items]
    if not any(at >= 0 and _is_expression(item) for at, item in zip(own, items, strict=True)):
        return [0] * len(items)
    margin = min(at for at in own if at >= 0)
    return [max(0, at - margin) for at in own]


def _is_expression(item: Value) -> bool:
    return isinstance(item, Scalar) and item.type == "EXPRESSION"


def _are_lines(items: Sequence[Value]) -> bool:
    texts = (item.text for item in items if isinstance(item, Scalar) and _is_expression(item))
    return any(map(_LINE_LIKE.match, texts)) or any(indents(items))


def _are_references(items: Sequence[Value]) -> bool:
    """Several references get a line each, so that adding one is a change of one line."""
    return len(items) > 1 and all(isinstance(item, Scalar) and item.type == "REFERENCE" for item in items)


def _item_lines(value: List, indent: str) -> list[_Line]:
    comma = "" if _are_lines(value.items) else ","
    return [
        _Line(item, indent + " " * more, comma) for item, more in zip(value.items, indents(value.items), strict=True)
    ]
