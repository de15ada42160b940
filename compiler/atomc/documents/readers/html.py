"""Converting HTML to Markdown, so that the chunker sees its headings, lists, tables and code."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from atomc.support.text.markdown import fenced, hang, inline_code

MAX_DEPTH = 2000
#: Deeper elements are flattened to their text, to stay within Python's recursion limit.
_DEEPEST_STRUCTURE = 120
#: These limits on `colspan`, `rowspan` and repeated cells keep a small page from becoming a huge table.
_LONGEST_SPAN = 50
_LONGEST_REPEATED = 200
_NOT_RENDERED = frozenset(["head", "script", "style", "template", "svg", "iframe", "title", "-comment", "-doctype"])
_BLOCKS = frozenset(
    "address article aside blockquote body caption center dd details div dl dt fieldset figcaption figure footer form "  # noqa: SIM905
    "header hr legend li main nav option p section summary table tbody td tfoot th thead tr".split()
)
_HIDDEN = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_SPACES = re.compile(r"[ \t\r\n\f]+")
_CHARSET = re.compile(rb"""(?i)<meta[^>]{0,200}?charset\s*=\s*["']?([\w-]+)|<\?xml[^>]{0,50}encoding=["']([\w-]+)""")
_NESTING = re.compile(r"<(/?)(?:div|span|blockquote|section|table|ul|ol|dl|b|i|em|strong)[\s>]", re.IGNORECASE)
#: The CSS selectors of the quotes and signatures that mail programs mark.
_MAIL_PARTS = {
    "quotes": "blockquote[type=cite], .gmail_quote, .gmail_attr, .yahoo_quoted, .moz-cite-prefix, .protonmail_quote",
    "signatures": ".gmail_signature, .gmail_signature_prefix, .moz-signature, #Signature, #AppleMailSignature",
}


class TooDeepError(Exception):
    """Raised when a page nests deeper than `MAX_DEPTH`. Parsing time grows with the square of the depth."""


class _Cell(NamedTuple):
    text: str
    rows_left: int


def declared_charset(data: bytes) -> str | None:
    found = _CHARSET.search(data, 0, 4096)
    return (found[1] or found[2]).decode() if found else None


def html_text(source: str, mail_steps: Collection[str], removed: Counter[str]) -> str:
    """Convert a page to Markdown. Marked `quotes` and `signatures` are left out if `mail_steps` names them."""
    depth = 0
    for closes in _NESTING.findall(source):
        if (depth := max(0, depth + (-1 if closes else 1))) > MAX_DEPTH:
            raise TooDeepError
    # Escape `&` in bare URLs, where the HTML standard would read `&copy=2` as `©=2`.
    page = LexborHTMLParser(re.sub(r"&(?=\w+=)", "&amp;", source))
    if page.body is None:
        return ""
    text = _blocks(page.body, 0)
    removed["html"] += max(0, len(source) - len(text))
    for step, selector in _MAIL_PARTS.items():
        if step in mail_steps and (parts := page.css(selector)):
            for part in parts:
                part.attrs["hidden"] = "hidden"
            rest = _blocks(page.body, 0) or text
            removed[step] += len(text) - len(rest)
            text = rest
    title = page.css_first("head > title")
    if title and (words := _SPACES.sub(" ", title.text()).strip()) and text and not page.css_first("h1"):
        return f"# {words}\n\n{text}"
    return text


def _blocks(parent: LexborNode, depth: int, between: str = "\n\n") -> str:
    done: list[str] = []
    line: list[str] = []
    _walk(parent, depth, done, line)
    _end_paragraph(done, line)
    return between.join(done)


def _end_paragraph(done: list[str], line: list[str]) -> None:
    text = "\n".join(re.sub("  +", " ", part).strip(" ") for part in "".join(line).split("\n")).strip("\n")
    if text.strip():
        done.append(text)
    line.clear()


def _walk(parent: LexborNode, depth: int, done: list[str], line: list[str]) -> None:
    """Add an element's content to `done`, the finished blocks, and to `line`, the current paragraph."""
    for node in parent.iter(include_text=True):
        tag = node.tag or ""
        if tag == "-text":
            line.append(_SPACES.sub(" ", node.text_content or ""))
        elif tag in _NOT_RENDERED or not tag[:1].isalpha() or _is_hidden(node):
            continue
        elif depth > _DEEPEST_STRUCTURE:
            node.strip_tags(["script", "style"])
            line.append(_SPACES.sub(" ", node.text(separator=" ")))
        elif (block := _structure(node, tag, depth + 1)) is not None:
            _end_paragraph(done, line)
            if block.strip():
                done.append(block)
        elif tag in _BLOCKS:
            _end_paragraph(done, line)
            _walk(node, depth + 1, done, line)
            _end_paragraph(done, line)
        else:
            _inline(node, tag, depth + 1, done, line)


def _is_hidden(node: LexborNode) -> bool:
    attributes = node.attributes
    return "hidden" in attributes or _HIDDEN.search(attributes.get("style") or "") is not None


def _inline(node: LexborNode, tag: str, depth: int, done: list[str], line: list[str]) -> None:
    if tag == "br":
        line.append("\n")
    elif tag == "img":
        line.append(f" {alt} " if (alt := _SPACES.sub(" ", node.attributes.get("alt") or "")) else "")
    elif tag == "code" and (code := _SPACES.sub(" ", node.text()).strip()):
        line.append(inline_code(code))
    else:
        blocks, pieces = len(done), len(line)
        _walk(node, depth, done, line)
        words = "".join(line[pieces:])
        address = "".join((node.attributes.get("href") or "").split()) if tag == "a" else ""
        if len(done) == blocks and words.strip():
            if address.startswith(("http://", "https://")) and words.strip() != address:
                line[pieces:] = [words.replace(words.strip(), f"[{words.strip()}]({address})")]
            elif tag in ("del", "s", "strike"):
                line[pieces:] = [words.replace(words.strip(), f"~~{words.strip()}~~")]
            elif tag == "sup" and words.strip("-−+").isdigit():
                line[pieces:] = [f"^{words}"]  # Run together, 10 and 6 would read as 106.


def _structure(node: LexborNode, tag: str, depth: int) -> str | None:
    """Return the Markdown of a heading, code block, list or table, or None for any other element."""
    if tag in ("h1", "h2", "h3", "h4", "h5", "h6"):
        title = _SPACES.sub(" ", _blocks(node, depth))
        return title and f"{'#' * int(tag[1])} {title}"
    if tag == "pre":
        for line_break in node.css("br"):
            line_break.replace_with("\n")
        code = node.text().strip("\n")
        return code.strip() and fenced(code)
    if tag in ("ul", "ol"):
        return _list(node, depth)
    return _table(node, depth) if tag == "table" else None


def _list(node: LexborNode, depth: int) -> str | None:
    children = [child for child in node.iter(include_text=True) if child.tag == "li" or child.text().strip()]
    if any(child.tag != "li" for child in children):
        return None
    items = filter(None, (_blocks(item, depth, "\n") for item in children if not _is_hidden(item)))
    start = node.attributes.get("start") or ""
    first = int(start) if start.isdecimal() and len(start) < 9 else 1
    return "\n".join(hang(f"{at}. " if node.tag == "ol" else "- ", item) for at, item in enumerate(items, first))


def _table(node: LexborNode, depth: int) -> str | None:
    """Return a Markdown table, or None for a layout table: one with one row or column, or with nested blocks."""
    if len(node.css("table")) > 1 or node.css_first("pre, h1, h2, h3") or node.attributes.get("role") == "presentation":
        return None
    cells = [[cell for cell in row.iter() if cell.tag in ("td", "th")] for row in node.css("tr") if not _is_hidden(row)]
    if max(map(len, cells), default=0) < 2 or len(cells) < 2:
        return None
    rows = list(_grid(filter(None, cells), depth))
    width = max(map(len, rows))
    rows[0:1] = [rows[0] + [""] * (width - len(rows[0])), ["---"] * width]
    caption = node.css_first("caption")
    return (f"{_blocks(caption, depth)}\n\n" if caption else "") + "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _grid(rows: Iterable[list[LexborNode]], depth: int) -> Iterator[list[str]]:
    """Yield each row's texts by column. A cell that spans rows is repeated, so that each row can be read alone."""
    above: dict[int, _Cell] = {}
    for row in rows:
        spans = {column: _Cell(text, left - 1) for column, (text, left) in above.items() if left > 1}
        column = 0
        for cell in row:
            while column in spans:
                column += 1
            text = _SPACES.sub(" ", _blocks(cell, depth)).replace("|", "\\|")
            for at in range(_span(cell, "colspan") if column < _LONGEST_SPAN else 1):
                spans[column] = _Cell("" if at else text, _span(cell, "rowspan"))
                column += 1
        yield [spans[at].text if at in spans else "" for at in range(max(spans) + 1)]
        above = {
            at: _Cell(text if len(text) <= _LONGEST_REPEATED else "〃", left) for at, (text, left) in spans.items()
        }


def _span(cell: LexborNode, attribute: str) -> int:
    given = (cell.attributes.get(attribute) or "").strip()
    return min(int(given[:9]), _LONGEST_SPAN) or 1 if given.isdecimal() else 1
