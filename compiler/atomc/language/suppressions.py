"""`// atomc: ignore CODE`: a comment that silences one place."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from atomc.language.syntax.tree import Field, List, Object, Scalar, SyntaxTree, Value
from atomc.support.codes import FATAL
from atomc.support.diagnostics import Diagnostic, Suppression

_DIRECTIVE = re.compile(r"(?://+|/\*)\s*atomc\s*:\s*(ignore\b[\s\[(:=]*([\w-]+(?:[ \t]*,[ \t]*[\w-]+)*))?")


class _Node(NamedTuple):
    """An atom, a field or an item."""

    start: int
    #: Where its own text ends: after its opening bracket, if it has one.
    head_end: int
    end: int


def find_suppressions(document: SyntaxTree) -> list[Suppression]:
    """A comment covers the atom, field or item that it follows on its line, or else the next one."""
    directives = [(comment, found) for comment in document.comments if (found := _DIRECTIVE.match(comment.text))]
    if not directives:
        return []
    source, nodes = document.source, sorted(_nodes(document))
    ending = {end: node for node in nodes for end in (node.head_end, node.end)}
    made = []
    for comment, found in directives:
        line = source.text.rfind("\n", 0, comment.start) + 1
        after = line + len(source.text[line : comment.start].rstrip(" \t\xa0,"))
        at = bisect_left(nodes, (comment.start,))
        is_inside = at > 0 and comment.start < nodes[at - 1].head_end
        node = nodes[at - 1] if is_inside else ending.get(after) or (nodes[at] if at < len(nodes) else _Node(0, 0, 0))
        first, last = (source.place(offset, offset).start for offset in (node.start, node.end))
        place = source.place(comment.start, comment.end)
        made += [Suppression(code.strip(), first, last, place) for code in (found[2] or "").split(",")]
    return made


def _nodes(document: SyntaxTree) -> Iterator[_Node]:
    pending: list[Field | Value] = []
    for node in document.declarations:
        yield _Node((node.decorators[0] if node.decorators else node).start, node.body.start + 1, node.body.end)
        pending += node.body.fields
    while pending:
        item = pending.pop()
        value = item.value if isinstance(item, Field) else item
        yield _Node(item.start, value.end if isinstance(value, Scalar) else value.start + 1, value.end)
        pending += value.items if isinstance(value, List) else value.fields if isinstance(value, Object) else []


def apply_suppressions(
    diagnostics: Iterable[Diagnostic], comments: Sequence[Suppression]
) -> tuple[list[Diagnostic], list[Suppression]]:
    """The diagnostics that no comment silences, and the comments that silence none."""
    by_code: dict[tuple[str, str], list[Suppression]] = defaultdict(list)
    for silence in comments:
        if silence.code not in FATAL:
            by_code[silence.place.file, silence.code].append(silence)
    kept, used = [], set[Suppression]()
    for found in diagnostics:
        over = [it for it in by_code.get((found.file, found.code), ()) if it.start <= found.place[1:3] < it.end]
        used.update(over)
        if not over:
            kept.append(found)
    return kept, [silence for silence in comments if silence not in used]
