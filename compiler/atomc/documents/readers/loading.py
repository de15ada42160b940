"""From a document's bytes to its text."""

from collections import Counter
from collections.abc import Collection
from itertools import accumulate

from atomc.documents.document import Document, Raw
from atomc.documents.readers.cleaning import clean
from atomc.documents.readers.decoding import decode, is_binary
from atomc.support.config import CLEANING_STEPS
from atomc.support.diagnostics import AtomcError, ConfigError, Diagnostic, Place, diagnose

#: Without these, what PDFium gives is not yet the text that a reader sees.
_FOR_PDF = {"line-ends", "ligatures"}
_MOST_NAMED = 10
_FOR_SCANS = "for a scan, `atomc ingest --vision-model` reads the pages"


class Loader:
    """`cleans` is None to clean only mail and HTML. What is worth a remark gathers in `notes` and `tally`."""

    def __init__(self, cleans: bool | None, skipped: Collection[str]) -> None:
        self._cleans = cleans
        self._steps = set(CLEANING_STEPS).difference(skipped) if cleans is not False else set()
        self.notes: list[Diagnostic] = []
        self.tally: Counter[str] = Counter()

    def load(self, raw: Raw) -> Document:
        """Raises `AtomcError` with the cause if there is no text to be had."""
        document = self.pdf(raw) if raw.format == "pdf" else self._markup_or_text(raw)
        if not document.text or document.text.isspace():
            what = "message" if raw.format == "eml" else "file"
            hint = _FOR_SCANS if raw.format == "pdf" else None
            raise _failure("no-text", f"this {what} has no text", raw, hint)
        return document

    def _markup_or_text(self, raw: Raw) -> Document:
        if raw.format in ("markdown", "text"):
            text = clean(self._decoded(raw, None), self._steps if self._cleans else (), self.tally)
            return Document(raw.source, text, raw.format == "markdown")
        from atomc.documents.readers import html, mail

        try:
            if raw.format == "eml":
                if b"\0" in raw.data[:200]:
                    self._decoded(raw, None)
                return mail.read_message(raw, self._steps | ({"html"} if self._cleans is False else set()), self.tally)
            text = self._decoded(raw, html.declared_charset(raw.data))
            if "html" in self._steps or self._cleans is False:
                text = html.html_text(text, (), self.tally)
            return Document(raw.source, clean(text, self._steps - {"html", "quotes", "signatures"}, self.tally))
        except mail.EncryptedError:
            raise _failure("unreadable", "this message is encrypted", raw) from None
        except (html.TooDeepError, RecursionError):
            raise _failure("too-large", "this document nests too deeply", raw) from None

    def _decoded(self, raw: Raw, declared: str | None) -> str:
        text, guess = decode(raw.data, declared)
        if is_binary(text):
            raise _failure("unreadable", "this file is binary, not text", raw)
        if guess:
            message = f"this file is not UTF-8, and was read as {guess}"
            self.notes.append(diagnose("guessed-encoding", message, Place(raw.source), hint="save it as UTF-8"))
        return text

    def pdf(self, raw: Raw) -> Document:
        """Unlike `load`, this does not mind if no page has text."""
        from atomc.documents.readers.pdf import PdfError, page_texts

        try:
            pages = page_texts(raw.data)
        except PdfError as error:
            raise _failure("unreadable", str(error), raw) from None
        except ConfigError as error:
            raise _failure("unreadable", error.diagnostics[0].message, raw, error.diagnostics[0].hint) from None
        steps = self._steps if self._cleans else self._steps & _FOR_PDF
        pages = [clean(page, steps, self.tally).strip() for page in pages]
        if any(pages) and (blank := [str(number) for number, page in enumerate(pages, 1) if not page]):
            named = ", ".join(blank[:_MOST_NAMED]) + (", …" if blank[_MOST_NAMED:] else "")
            message = f"there is no text on page{'s' * (len(blank) > 1)} {named}"
            self.notes.append(diagnose("textless-pages", message, Place(raw.source), hint=_FOR_SCANS))
        return paged(raw.source, pages, is_markdown=False)


def paged(source: str, pages: list[str], *, is_markdown: bool) -> Document:
    texts = [page and page + "\n\n" for page in pages]
    return Document(source, "".join(texts)[:-2], is_markdown, pages=tuple(accumulate(map(len, texts[:-1]), initial=0)))


def _failure(code: str, message: str, raw: Raw, hint: str | None = None) -> AtomcError:
    return AtomcError(diagnose(code, message, Place(raw.source, raw.line or 1), hint=hint))
