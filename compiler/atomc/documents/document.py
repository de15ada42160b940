"""A document on its way from bytes to chunks."""

from typing import Any, Literal, NamedTuple

Format = Literal["markdown", "text", "html", "eml", "mbox", "pdf"]


class Raw(NamedTuple):
    """The bytes of a file, or of one message of a mailbox."""

    source: str
    format: Format
    data: bytes
    #: The line of a mailbox on which the message starts, or 0 for a whole file.
    line: int = 0


class Document(NamedTuple):
    source: str
    #: What offsets count in: the decoded file, or the text that was extracted and cleaned.
    text: str
    is_markdown: bool = True
    subject: str = ""
    message_id: str | None = None
    #: Where each page starts. A page without text starts where the next does.
    pages: tuple[int, ...] = ()
    #: A message's sender, recipients and date, which a search finds it by.
    envelope: str = ""


class Chunk(NamedTuple):
    """`text` is `document[start:end]`, in code points. `tokens` counts `context + text`."""

    source: str
    index: int  # type: ignore[assignment]
    start: int
    end: int
    text: str
    context: str
    tokens: int
    #: Counted from 1: the page on which the chunk starts.
    page: int | None = None
    message_id: str | None = None
    #: Whether `max_chunks` dropped the end of its document.
    truncated: bool = False

    def as_json(self) -> dict[str, Any]:
        """The line that `atomc chunk` prints, without the keys that do not apply."""
        return {key: value for key, value in self._asdict().items() if value is not None and value is not False}
