"""Reading the pages of a PDF as text or as images."""

import contextlib
import ctypes
import io
import re
import threading
from collections.abc import Iterator
from typing import Any

from atomc.language.kinds.reader import ReadError
from atomc.support.extras import require

# PDFium is not thread-safe, even across different files.
_LOCK = threading.Lock()
_MOST_PIXELS = 8000
#: PDFium joins a word that is hyphenated over two lines, and leaves one of these characters for the hyphen.
_BREAK = re.compile("[\x02\ufffe]")
_WORD = re.compile(r"\w+(?:[-\x02\ufffe]+\w+)*")


@contextlib.contextmanager
def _opened(data: bytes) -> Iterator[Any]:
    pdfium = require("pypdfium2", extra="pdf", purpose="reading a PDF")
    try:
        with _LOCK, contextlib.closing(pdfium.PdfDocument(data)) as document:
            if document.get_formtype() == pdfium.raw.FORMTYPE_ACRO_FORM:
                document.init_forms()
            yield document
    except pdfium.PdfiumError as error:
        is_locked = "password" in str(error).lower() or "security" in str(error).lower()
        raise ReadError("this PDF is encrypted" if is_locked else "this PDF is damaged") from error


def page_texts(data: bytes) -> list[str]:
    texts = []
    with _opened(data) as document:
        for number in range(len(document)):
            with contextlib.closing(document[number]) as page, contextlib.closing(page.get_textpage()) as text:
                fields = dict.fromkeys(_filled_fields(document.formenv, page)) if document.formenv else {}
                texts.append("\n".join([text.get_text_range(), *fields]))
    words = {word.lower() for text in texts for word in _WORD.findall(text)}
    return [_BREAK.sub("", _WORD.sub(lambda word: _rejoined(word[0], words), text)) for text in texts]


def _rejoined(word: str, words: set[str]) -> str:
    """Join a word that a line's end broke, keeping the hyphen if it belongs. `words` are those of the document."""
    left, *rest = _BREAK.split(word)
    for right in rest:
        joined, hyphenated = left + right, f"{left}-{right}"
        if joined.lower() in words or not left or not right:
            left = joined
            continue
        # Typesetters do not break off one letter, a number, or part of a word that has a hyphen already.
        is_compound = len(left) == 1 or not joined.isalpha() or (right[0].isupper() and not joined.isupper())
        are_words = min(len(left), len(right)) > 3 and {left.lower(), right.lower()} <= words
        left = hyphenated if hyphenated.lower() in words or is_compound or are_words else joined
    return left


def _filled_fields(form: Any, page: Any) -> Iterator[str]:
    """Yield `name: value` for each form field of a page that is filled in."""
    import pypdfium2.raw as pdfium  # type: ignore[import-untyped]

    def string(getter: Any, field: Any) -> str:
        buffer = ctypes.create_string_buffer(getter(form, field, None, 0))
        getter(form, field, ctypes.cast(buffer, ctypes.POINTER(pdfium.FPDF_WCHAR)), len(buffer))
        return buffer.raw.decode("utf-16-le", "replace").rstrip("\0").strip()

    for at in range(pdfium.FPDFPage_GetAnnotCount(page)):
        field = pdfium.FPDFPage_GetAnnot(page, at)
        value = string(pdfium.FPDFAnnot_GetFormFieldValue, field)
        label = string(pdfium.FPDFAnnot_GetFormFieldAlternateName, field)
        name = label or string(pdfium.FPDFAnnot_GetFormFieldName, field)
        is_password = pdfium.FPDFAnnot_GetFormFieldFlags(form, field) & pdfium.FPDF_FORMFLAG_TEXT_PASSWORD
        pdfium.FPDFPage_CloseAnnot(field)
        if value and not is_password:
            yield f"{name.rstrip(':')}: {value}"


def page_image(data: bytes, number: int, dpi: int) -> bytes:
    """Render a page, counted from 0, as a PNG. A huge page gets a lower resolution."""
    require("PIL", extra="pdf", purpose="a picture of a page")
    with _opened(data) as document, contextlib.closing(document[number]) as page, io.BytesIO() as file:
        page.render(scale=min(dpi / 72, _MOST_PIXELS / max(*page.get_size(), 1))).to_pil().save(file, "PNG")
        return file.getvalue()
