"""Reading a Jupyter notebook with nbformat: its cells, and the text of their saved outputs."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from atomc.documents.readers.cleaning import clean
from atomc.documents.readers.html import html_text
from atomc.documents.readers.loading import OpenFile
from atomc.language.kinds.reader import ReadError
from atomc.support.extras import require
from atomc.support.text.markdown import closed, fenced

_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
#: Text that a progress bar went on to overwrite.
_OVERWRITTEN = re.compile(r"(?m)^.*\r(?=[^\r\n])")
#: What Python prints in place of a picture or a widget.
_PLACEHOLDER = re.compile(r"<Figure size .*>|<[\w.]+ object>|\[?<[\w.]+ (?:object )?at 0x\w+>\]?")


def read_notebook(file: OpenFile) -> str:
    nbformat = require("nbformat", extra="notebook", purpose="reading a notebook")
    text = file.text()
    try:
        # `nbformat.reads` would also validate, and log about notebooks that Jupyter opens without complaint.
        notebook = nbformat.convert(nbformat.reader.reads(text), 4)
        metadata = notebook.metadata
        language = metadata.get("language_info", {}).get("name") or metadata.get("kernelspec", {}).get("language", "")
        language = re.sub(r"[^\w+#-]", "", language)
        return "\n\n".join(part for cell in notebook.cells for part in _cell(cell, language) if part.strip())
    except Exception as error:  # nbformat raises errors of many types on a damaged file.
        line = getattr(error.__cause__, "lineno", None)
        cause = f"its JSON is invalid on line {line}" if line else "it is not in Jupyter's format"
        raise ReadError(f"this notebook is damaged: {cause}") from error


def _cell(cell: Any, language: str) -> Iterator[str]:
    source = cell.source.strip("\r\n")
    if cell.cell_type == "markdown" and source.strip():
        yield closed(clean(source, ("line-ends", "base64") if ";base64," in source else ("line-ends",), Counter()))
    elif source.strip():
        yield fenced(source, language if cell.cell_type == "code" else "")
    if outputs := [text for output in cell.get("outputs", ()) if (text := _output(output))]:
        yield "Output:"
        yield from outputs


def _output(output: Any) -> str:
    data = output.get("data", {})
    if markdown := data.get("text/markdown", "").strip():
        return closed(markdown)
    # A data frame's HTML is a table, whose header the chunker can repeat.
    if "text/html" in data and (converted := html_text(data["text/html"], (), Counter())):
        return converted
    if output.output_type == "error":
        text = f"{output.ename}: {output.evalue}"
    else:
        text = output.get("text") or data.get("text/plain") or data.get("text/latex", "")
    text = _OVERWRITTEN.sub("", _TERMINAL_CODE.sub("", text)).replace("\r", "").lstrip("\n").rstrip()
    return fenced(text, "text") if text and not _PLACEHOLDER.fullmatch(text) else ""
