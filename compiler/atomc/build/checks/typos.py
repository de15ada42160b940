"""Slips of the hand that still parse: a misspelt key, and unquoted text that was meant otherwise."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache

from atomc.build.projections.layouts import DEFAULT_LAYOUTS
from atomc.build.projections.parts import BOOKKEEPING, CLOSING, Outline
from atomc.language import links
from atomc.language.atom import Atom
from atomc.language.kinds import builtin
from atomc.language.kinds.kind import Kind
from atomc.language.syntax.tree import Field, List, Object, Scalar, Value, canonical, items_of
from atomc.support.diagnostics import Diagnostic, quoted
from atomc.support.spelling import did_you_mean, nearest

_COMMON = (*BOOKKEEPING, *CLOSING, *links.CONTRACT_KEYS, "description", "label")
#: Keys that some kind uses, and so are words in their own right.
_REAL = {*DEFAULT_LAYOUTS, *(key for kind in builtin.PLUGIN.kinds for key in (*kind.claim, *kind.core, *kind.full))}
_INNER = {
    **dict.fromkeys(links.CONTRACT_KEYS, (links.MUST_INCLUDE, links.MUST_AVOID, links.CONDITIONAL)),
    "lifecycle": ("deprecated-at", links.SUPERSEDED_BY, "status"),
}
_SYNONYMS = {"depends": "requires", "needs": "requires", "relates": "related", "validated": "validates-with"}

_STRING = r'"(?:[^"\\]|\\.)*+"'
#: A pattern in an expression, what it suggests, and the cure. Lines of pseudo-code are spared the later ones.
_ANYWHERE = (
    (re.compile(rf'^{_STRING}(?:\w| [^\W\d][\w\'’-]*+(?![:(])| ?[.!?]$| ?"[^"])'), "goes on after its closing quote",
     'write a quote inside text as `\\"`, and end the text with one'),
    (re.compile(rf"^(?:{_STRING}|[\w@/.-]+) ?;$"), "ends in a semicolon", "remove it; a line's end ends a value"),
    (re.compile(r"^'(?:[^']*$|[^|]*'$)"), "is in single quotes, which are kept as text", 'use `"…"`'),
    (re.compile(rf"^(?:{_STRING}|[\w@/.-]+) # "), "holds a `#`, which starts no comment", "comments start with `//`"),
)  # fmt: skip
_IN_FIELD = (
    (re.compile(r"^[:=] ?[^>=]"), "starts with a stray mark", "remove it"),
    (re.compile(r"^- |^>[-+]?$"), "is written as in YAML", 'a list is `["a", "b"]`, and long text goes in `"""`'),
    (re.compile(r"^@[\w/.-]+ @[\w/.-]+"), "holds several references", "put them in `[ ]`"),
)


def check_keys(atom: Atom, kind: Kind) -> Iterator[Diagnostic]:
    own = [*map(canonical, (*kind.claim, *kind.core, *kind.full, *kind.required, *kind.fields, *kind.layout))]
    known = frozenset((*own, *_COMMON, *atom.verbs))
    prefixes = tuple(key[:-1] for key in own if key.endswith("*") and key != "*")
    for key, fields in atom.by_key.items():
        if key not in known and not key.startswith(prefixes):
            meant = _verb_meant(key, fields[0].value, atom.verbs)
            if meant:
                message = f"`{fields[0].key}` is not a verb, so it makes no edge"
                yield atom.diagnose("misspelt-key", message, fields[0], hint=did_you_mean(meant))
            elif key not in _REAL and (meant := _key_meant(key, known)) and meant not in atom.by_key:
                # `note` for `notes` is a matter of taste, unless the kind would give that field a better place.
                matters = meant in (*kind.claim, *kind.core, "tags") or key.rstrip("s") != meant.rstrip("s")
                matters &= meant not in links.CONTRACT_KEYS or isinstance(fields[0].value, Object)
                yield from [_misspelt(atom, fields[0], meant)] if matters else []
        elif key in _INNER and isinstance(inner := fields[0].value, Object):
            yield from _check_inner(atom, inner, _INNER[key])
            for case in links.conditional_cases(inner):
                yield from _check_inner(atom, case, ("when", "include"))


def _check_inner(atom: Atom, value: Object, known: tuple[str, ...]) -> Iterator[Diagnostic]:
    for field in value.fields:
        if canonical(field.key) not in known and (meant := _key_meant(canonical(field.key), frozenset(known))):
            yield _misspelt(atom, field, meant)


def _misspelt(atom: Atom, field: Field, meant: str) -> Diagnostic:
    return atom.diagnose("misspelt-key", f"{quoted(field.key)} looks misspelt", field, hint=did_you_mean(meant))


@lru_cache(maxsize=4096)
def _key_meant(key: str, known: frozenset[str]) -> str | None:
    """Among short words, one edit leads to many a real one, so there only another order or case counts."""
    meant = nearest(key, known, 1 if len(key) < 12 else 2)
    is_short = meant is not None and len(key) < 5 and len(meant) < 5 and meant != "tags"
    return None if is_short and sorted(key.lower()) != sorted(meant or "") else meant


def _verb_meant(key: str, value: Value, verbs: Collection[str]) -> str | None:
    items = items_of(value)
    if key in _REAL or not items or not all(isinstance(it, Scalar) and it.content[:1] == "@" for it in items):
        return None
    stem = key.lower().partition("-")[0]
    # Another start makes another word, often the opposite: `excludes` is not a slip for `includes`.
    near = nearest(key, verbs, 1) or nearest(key, [verb for verb in verbs if verb[:3] == key[:3]], len(key) // 4)
    return _SYNONYMS.get(stem) or near or (stem if stem in verbs else None)


def check_unquoted(atom: Atom, outline: Outline) -> Iterator[Diagnostic]:
    for field in atom.node.body.fields:
        key = canonical(field.key)
        is_code = outline.layouts.get(key) in ("expression", "code", "value")
        for scalar, in_field in _expressions(field.value, in_field=True):
            rules = () if is_code else _ANYWHERE + _IN_FIELD if in_field else _ANYWHERE
            slip = next((rule[1:] for rule in rules if rule[0].search(scalar.text)), None)
            if not slip and key in ("tags", "domain") and re.fullmatch(r"[\w-]+( [\w-]+)+", scalar.text):
                slip = "counts as one name", "separate names with commas, in `[ ]`; or put this one in quotes"
            if not slip and scalar is field.value and key in outline.claims and not is_code:
                slip = "is not in quotes, so a comma or `//` would end it", "put it in quotes"
            if slip:
                yield atom.diagnose("unquoted-text", f"{quoted(scalar.text, 40)} {slip[0]}", scalar, hint=slip[1])


def _expressions(value: Value, *, in_field: bool) -> Iterator[tuple[Scalar, bool]]:
    if isinstance(value, List):
        for item in value.items:
            yield from _expressions(item, in_field=False)
    elif isinstance(value, Object):
        for field in value.fields:
            yield from _expressions(field.value, in_field=True)
    elif value.type == "EXPRESSION":
        yield value, in_field
