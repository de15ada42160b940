"""Reading the pages of a PDF as text or as images."""

import contextlib
import io
import threading
from collections.abc import Iterator
from typing import Any

from atomc.support.extras import require

# PDFium is not thread-safe, even across different files.
_LOCK = threading.Lock()
_MOST_PIXELS = 8000


class PdfError(Exception):
    """Raised when a PDF is encrypted or damaged; the message says which."""


@contextlib.contextmanager
def _opened(data: bytes) -> Iterator[Any]:
    pdfium = require("pypdfium2", extra="pdf", purpose="reading a PDF")
    try:
        with _LOCK, contextlib.closing(pdfium.PdfDocument(data)) as document:
            yield document
    except pdfium.PdfiumError as error:
        is_locked = "password" in str(error).lower() or "security" in str(error).lower()
        raise PdfError("this PDF is encrypted" if is_locked else "this PDF is damaged") from error


def page_texts(data: bytes) -> list[str]:
    texts = []
    with _opened(data) as document:
        for number in range(len(document)):
            with contextlib.closing(document[number]) as page, contextlib.closing(page.get_textpage()) as text:
                # PDFium joins a word that is hyphenated over two lines, and leaves one of these for the hyphen.
                texts.append(text.get_text_range().replace("\x02", "").replace("\ufffe", ""))
    return texts


def page_image(data: bytes, number: int, dpi: int) -> bytes:
    """Render a page, counted from 0, as a PNG. A huge page gets a lower resolution."""
    require("PIL", extra="pdf", purpose="a picture of a page")
    with _opened(data) as document, contextlib.closing(document[number]) as page, io.BytesIO() as file:
        page.render(scale=min(dpi / 72, _MOST_PIXELS / max(*page.get_size(), 1))).to_pil().save(file, "PNG")
        return file.getvalue()
