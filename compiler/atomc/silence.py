"""`// atomc: ignore CODE`: a comment that silences one place."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from atomc.codes import FATAL
from atomc.diagnostics import Diagnostic, Silence
from atomc.model import Document, Field, List, Object, Value

_DIRECTIVE = re.compile(r"(?://+|/\*)\s*atomc\s*:\s*(ignore\b[\s\[(:=]*([\w-]+(?:[ \t]*,[ \t]*[\w-]+)*))?")


def silences(document: Document) -> list[Silence]:
    """A comment covers the atom, field or item that shares its line, or else the next one."""
    directives = [(comment, found) for comment in document.comments if (found := _DIRECTIVE.match(comment.text))]
    if not directives:
        return []
    source = document.source
    spans = sorted(_spans(document))
    covered: dict[int, tuple[int, int]] = {}
    lines = [(source.place(start, start).line, source.place(end - 1, end).line) for start, end in spans]
    for first, last in lines:
        covered.setdefault(first, (first, last))
        covered.setdefault(last, (first, last))
    made = []
    for comment, found in directives:
        place = source.place(comment.start, comment.end)
        following = bisect_left(spans, (comment.end, 0))
        reach = covered.get(place.line) or (lines[following] if following < len(lines) else (0, 0))
        made += [Silence(code.strip(), *reach, place) for code in (found[2] or "").split(",")]
    return made


def _spans(document: Document) -> Iterator[tuple[int, int]]:
    pending: list[Field | Value] = []
    for node in document.declarations:
        yield (node.decorators[0] if node.decorators else node).start, node.body.end
        pending += node.body.fields
    while pending:
        item = pending.pop()
        value = item.value if isinstance(item, Field) else item
        yield item.start, value.end
        pending += value.items if isinstance(value, List) else value.fields if isinstance(value, Object) else []


def heed(diagnostics: Iterable[Diagnostic], comments: Sequence[Silence]) -> tuple[list[Diagnostic], list[Silence]]:
    """The diagnostics that no comment silences, and the comments that silence none."""
    by_code: dict[tuple[str, str], list[Silence]] = defaultdict(list)
    for silence in comments:
        if silence.code not in FATAL:
            by_code[silence.place.file, silence.code].append(silence)
    kept, used = [], set[Silence]()
    for found in diagnostics:
        over = [it for it in by_code.get((found.file, found.code), ()) if it.first_line <= found.line <= it.last_line]
        used.update(over)
        if not over:
            kept.append(found)
    return kept, [silence for silence in comments if silence not in used]
