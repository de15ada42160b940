"""Reads and writes quoted strings, triple-quoted text and pipe blocks."""

import re
import textwrap

_ESCAPE = re.compile(r'\\([nt\\"])')
_ESCAPES = {"n": "\n", "t": "\t", "\\": "\\", '"': '"'}
_LINE = re.compile(r"\n([ \t]*)([^\n]*)")

#: `|`, with YAML's chomping and indent marks tolerated, and then only a comment or the line's end.
BLOCK_MARKER = re.compile(r"\|[-+0-9]{0,2}[ \t]*(//[^\n]*)?(?=\n|\Z)")


def unescape(body: str) -> str:
    return _ESCAPE.sub(lambda escape: _ESCAPES[escape[1]], body) if "\\" in body else body


def string(spelling: str) -> tuple[str, str]:
    """Return the `Scalar.text` and `Scalar.content` of a quoted string."""
    body = spelling[1:-1]
    if "\\" not in body and "\n" not in body:
        return body, body.strip(" \t")
    text = unescape(body)
    return text, _trim(unescape(_dedent(body)) if "\n" in body else text)


def raw(spelling: str) -> tuple[str, str]:
    """Return the `Scalar.text` and `Scalar.content` of a triple-quoted string."""
    body = spelling[3:-3]
    return body.removeprefix("\n"), _trim(_dedent(body))


def block(text: str, marker_end: int, key_indent: int) -> tuple[str, int]:
    """Return the text of the pipe block below the marker, and the offset at which its last line ends."""
    lines: list[str] = []
    indent, end, at = 0, marker_end, marker_end
    while line := _LINE.match(text, at):
        at = line.end()
        if not line[2]:
            lines.append("")
            continue
        indent = indent or len(line[1])
        if indent <= key_indent or len(line[1]) < indent:
            break
        lines.append(line[0][1 + indent :])
        end = at
    return "\n".join(lines).strip("\n"), end


def _dedent(body: str) -> str:
    """Remove common indentation. The first line is ignored, because it follows the opening quote."""
    first, newline, rest = body.partition("\n")
    return first.lstrip(" \t") + newline + textwrap.dedent(rest)


def _trim(text: str) -> str:
    """Remove blank lines at both ends. A first line keeps its indentation relative to later ones."""
    text = text.rstrip(" \t\n")
    if "\n" not in text:
        return text.lstrip(" \t")
    start = len(text) - len(text.lstrip(" \t\n"))
    text = text[text.rfind("\n", 0, start) + 1 :]
    return text if "\n" in text else text.lstrip(" \t")


def spell(text: str) -> str:
    """Return `text` as a quoted string literal."""
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


def spell_key(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z_][A-Za-z0-9_-]*", key) else spell(key)
