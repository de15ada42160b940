"""Extracting and cleaning the text of a document in any format."""

from collections import Counter
from collections.abc import Collection
from itertools import accumulate

from atomc.documents.document import Document, Raw
from atomc.documents.readers.cleaning import clean
from atomc.documents.readers.decoding import decode, is_binary
from atomc.support.config import CLEANING_STEPS
from atomc.support.diagnostics import AtomcError, ConfigError, Diagnostic, Place, diagnose

#: PDFium's text needs these cleaning steps to match what the page shows.
_PDF_STEPS = {"line-ends", "ligatures"}
_MOST_NAMED = 10
_SCAN_HINT = "for a scan, `atomc ingest --vision-model` reads the pages"


class Loader:
    """Loads documents, and collects warnings in `notes` and the amounts that cleaning removed in `tally`."""

    def __init__(self, cleans: bool | None, skipped: Collection[str]) -> None:
        """If `cleans` is None, only mail and HTML are cleaned. `skipped` names cleaning steps to leave out."""
        self._cleans = cleans
        self._steps = set(CLEANING_STEPS).difference(skipped) if cleans is not False else set()
        self.notes: list[Diagnostic] = []
        self.tally: Counter[str] = Counter()

    def load(self, raw: Raw) -> Document:
        """Return a document's text. Raises `AtomcError` with the cause if it is unreadable or has none."""
        document = self.pdf(raw) if raw.format == "pdf" else self._markup_or_text(raw)
        if not document.text or document.text.isspace():
            what = "message" if raw.format == "eml" else "file"
            hint = _SCAN_HINT if raw.format == "pdf" else None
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
                    self._decoded(raw, None)  # Raises if the message is binary.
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
        """Decode a file, noting a guessed encoding. Raises `AtomcError` if the file is binary."""
        text, guess = decode(raw.data, declared)
        if is_binary(text):
            raise _failure("unreadable", "this file is binary, not text", raw)
        if guess:
            message = f"this file is not UTF-8, and was read as {guess}"
            self.notes.append(diagnose("guessed-encoding", message, Place(raw.source), hint="save it as UTF-8"))
        return text

    def pdf(self, raw: Raw) -> Document:
        """Return a PDF's text. Unlike `load`, this accepts a PDF with no text on any page."""
        from atomc.documents.readers.pdf import PdfError, page_texts

        try:
            pages = page_texts(raw.data)
        except PdfError as error:
            raise _failure("unreadable", str(error), raw) from None
        except ConfigError as error:
            raise _failure("unreadable", error.diagnostics[0].message, raw, error.diagnostics[0].hint) from None
        steps = self._steps if self._cleans else self._steps & _PDF_STEPS
        pages = [clean(page, steps, self.tally).strip() for page in pages]
        if any(pages) and (blank := [str(number) for number, page in enumerate(pages, 1) if not page]):
            named = ", ".join(blank[:_MOST_NAMED]) + (", …" if blank[_MOST_NAMED:] else "")
            message = f"there is no text on {'pages' if len(blank) > 1 else 'page'} {named}"
            self.notes.append(diagnose("textless-pages", message, Place(raw.source), hint=_SCAN_HINT))
        return paged(raw.source, pages, is_markdown=False)


def paged(source: str, pages: list[str], *, is_markdown: bool) -> Document:
    """Join the texts of pages into one document that records where each page starts."""
    texts = [page and page + "\n\n" for page in pages]
    return Document(source, "".join(texts)[:-2], is_markdown, pages=tuple(accumulate(map(len, texts[:-1]), initial=0)))


def _failure(code: str, message: str, raw: Raw, hint: str | None = None) -> AtomcError:
    return AtomcError(diagnose(code, message, Place(raw.source, raw.line or 1), hint=hint))
