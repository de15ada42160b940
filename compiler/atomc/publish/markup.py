"""Converting untrusted Markdown to HTML that runs no script and fetches nothing."""

import re
from html import escape

from markdown_it import MarkdownIt

_SAFE_LINK = re.compile(r"(?i)https?://|mailto:")
#: The page's own headings take the levels above these.
_HEADINGS = {"h1": "h4", "h2": "h5", "h3": "h6", "h4": "h6", "h5": "h6"}


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:  # noqa: N802
        """Allow only web and mail links. Any other link is shown as text."""
        return bool(_SAFE_LINK.match(url))


# This preset supports tables and escapes HTML. With the image rule disabled, an image becomes a link.
_PARSER = _Parser("js-default").disable("image")


def to_html(markdown: str) -> str:
    tokens = _PARSER.parse(markdown)
    for token in tokens:
        # The parser drops what is nested deeper.
        if token.level >= _PARSER.options["maxNesting"] - 1:
            return f"<pre>{escape(markdown, quote=False)}</pre>"
        token.tag = _HEADINGS.get(token.tag, token.tag)
        # The page's content security policy forbids the style that aligns a table's column.
        token.attrs.pop("style", None)
    return str(_PARSER.renderer.render(tokens, _PARSER.options, {}))
