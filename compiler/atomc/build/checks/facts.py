"""What `check` and `diff` need to know of an atom beyond its entry. A build does not collect these."""

import hashlib
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from atomc.build.checks.duplicates import shingles
from atomc.build.projections.parts import Outline
from atomc.language.atom import Atom
from atomc.language.entry import Link
from atomc.language.links import REFERENCE, conditional_cases, targets
from atomc.language.syntax.tree import List, Object, Scalar, Value, canonical
from atomc.support.text.markdown import segments
from atomc.support.text.prose import CODE_SPAN

#: How sure it is that a reference in a value means an atom.
BARE, QUOTED, IN_PROSE = "bare", "quoted", "in prose"

# Not a part of an address, a path or a glob.
_MENTION = re.compile(rf"(?<![\w/@.-])(?>{REFERENCE.pattern})(?![/*<{{$])")
_QUOTES = ("STRING", "RAW", "BLOCK")


class Facts(NamedTuple):
    version: str
    #: A digest of what each key holds, however it is laid out.
    fields: dict[str, bytes]
    #: References that make no link. The verb is `BARE`, `QUOTED` or `IN_PROSE`.
    mentions: list[Link]
    shingles: bytes
    #: For each case of `conditionally-required`, the line and column of each link in it.
    cases: list[set[tuple[int, int]]]


def facts_of(atom: Atom, outline: Outline) -> Facts:
    slugs = {target.scalar.start: target.written for target in atom.targets if target.id != target.written}
    meanings = {key: [_meaning(field.value, slugs) for field in fields] for key, fields in atom.by_key.items()}
    meanings.setdefault("name", []).extend([atom.node.name, *(word.text for word in atom.node.decorators)])
    meanings.setdefault("attribution", []).append(atom.attribution)
    fields = {key: hashlib.blake2b(repr(it).encode(), digest_size=8).digest() for key, it in meanings.items()}
    cases = [
        {atom.place(scalar)[1:3] for scalar in targets(included)}
        for contract in atom.contracts()
        for case in conditional_cases(contract)
        if (included := case.get("include"))
    ]
    return Facts(atom.version, fields, list(_mentions(atom, outline)), shingles(atom), cases)


def _meaning(value: Value, slugs: dict[int, str]) -> Any:
    """A slug counts as written: what it resolves to is another atom's doing."""
    if isinstance(value, Scalar):
        return slugs.get(value.start, value.content)
    if isinstance(value, List):
        return [_meaning(item, slugs) for item in value.items]
    return tuple((field.key, _meaning(field.value, slugs)) for field in value.fields)


def _mentions(atom: Atom, outline: Outline) -> Iterator[Link]:
    linked = {target.scalar.start: target.written for target in atom.targets}
    for scalar, is_code in _texts(atom.node.body, outline, in_code=False):
        if "@" not in scalar.text or scalar is atom.value("id"):
            continue
        is_quoted, at = scalar.type in _QUOTES, scalar.start
        prose = [block.text for block in segments(scalar.text) if not block.text.lstrip().startswith(("```", "~~~"))]
        for found in _MENTION.finditer(CODE_SPAN.sub(_unless_command, "\n".join(prose))):
            alone = found[0] == scalar.content
            start = max(at, atom.source.text.find(found[1], at, scalar.end))
            at = start + len(found[1])
            if found[1] != linked.get(scalar.start) and (alone or not (is_code and is_quoted)):
                bare = not is_quoted and '"' not in atom.source.text[start - 1]
                yield Link(BARE if bare else QUOTED if alone else IN_PROSE, found[1], *atom.source.place(start, at)[1:])


def _unless_command(code: re.Match[str]) -> str:
    """Backticks around a reference alone only set it off. With more inside, as in `npm install @a/b`, it is code."""
    return code[0] if REFERENCE.fullmatch(code[0].strip("` ")) else " "


def _texts(value: Value, outline: Outline, *, in_code: bool) -> Iterator[tuple[Scalar, bool]]:
    """Every scalar and quoted key, and whether it is set as code."""
    if isinstance(value, Object):
        for field in value.fields:
            if "@" in field.key:
                yield Scalar("STRING", field.key, field.key, field.start, field.end), in_code
            is_code = in_code or (bool(field.key) and outline.layouts.get(canonical(field.key)) == "code")
            yield from _texts(field.value, outline, in_code=is_code)
    elif isinstance(value, List):
        for item in value.items:
            yield from _texts(item, outline, in_code=in_code)
    else:
        yield value, in_code
