"""Formatting a source, with a proof that it still means the same."""

import os
from pathlib import Path
from typing import Any

from atomc.language.atom import atoms_of
from atomc.language.syntax.formatter import format_document, indents
from atomc.language.syntax.parser import parse
from atomc.language.syntax.tree import List, Scalar, SyntaxTree, Value
from atomc.support.diagnostics import AtomcError, ParseError, Place, diagnose
from atomc.support.files import atomic
from atomc.support.files.disk import writing
from atomc.support.files.encoding import as_source, decode


def formatted(data: bytes, name: str) -> bytes:
    """A source in the canonical layout, as UTF-8. It keeps CRLF line ends, which git may have put there."""
    document = parse(decode(data, name))
    text = format_document(document)
    if text != document.source.text and not _means_the_same(document, text):
        message = "formatting would change what this file means, so it was left alone"
        raise AtomcError(
            diagnose(
                "unformattable", message, Place(name), hint="put its unquoted text in quotes, and commas between items"
            )
        )
    first_line = data.replace(b"\0", b"").partition(b"\n")
    is_crlf = first_line[1] and first_line[0].endswith(b"\r")
    return (text.replace("\n", "\r\n") if is_crlf else text).encode()


def save(path: Path, data: bytes) -> None:
    """Replace a source, keeping its permissions and any link to it."""
    with writing(path):
        real = os.path.realpath(path)
        atomic.replace(real, data, mode=os.stat(real).st_mode & 0o7777)


def _means_the_same(document: SyntaxTree, text: str) -> bool:
    try:
        return _meaning(parse(as_source(text, document.source.name))) == _meaning(document)
    except ParseError:
        return False


def _meaning(document: SyntaxTree) -> object:
    atoms = [
        (atom.kind, atom.node.name, [it.text for it in atom.node.decorators], atom.attribution, _value(atom.node.body))
        for atom in atoms_of(document)
    ]
    return atoms, [comment.text.rstrip() for comment in document.comments]


def _value(value: Value) -> Any:
    if isinstance(value, Scalar):
        # In `[a /* or */ b]`, `a` is an expression only until it has a line of its own. That changes nothing.
        return "EXPRESSION" if value.type in ("WORD", "REFERENCE") else value.type, value.text, value.content
    if isinstance(value, List):
        return [*map(_value, value.items)], indents(value.items)
    return [(field.key, _value(field.value)) for field in value.fields]
