"""The time of `atomc.chunk` on one file of each converted format, at a usual size and at ten times that."""

import csv
import io
import json
import tempfile
import time
import zipfile
from pathlib import Path

import openpyxl
import pptx

import atomc
from harness import ROOT, Prose

PROSE = Prose()


def rows(count: int) -> list[list[object]]:
    return [[n, PROSE.sentences(1), n / 8, *PROSE.words(3)] for n in range(count)]


def write_html(path: Path, scale: int) -> None:
    table = "<table><tr><th>A<th>B<tr><td rowspan=2>x<sub>1</sub><td>2<tr><td>3</table>"
    parts = (f"<h2>Part {n}</h2><p>{PROSE.sentences(8)}<pre><div>a_b</div></pre>{table}" for n in range(300 * scale))
    path.write_text("".join(parts))


def write_docx(path: Path, scale: int) -> None:
    """Repeat the body of a sample, which has lists, a table and an equation."""
    with zipfile.ZipFile(ROOT / "tests/documents/samples/pandoc.docx") as sample, zipfile.ZipFile(path, "w") as copy:
        for name in sample.namelist():
            data = sample.read(name)
            if name == "word/document.xml":
                start, end = data.index(b"<w:body>") + len(b"<w:body>"), data.index(b"<w:sectPr")
                data = data[:start] + data[start:end] * 50 * scale + data[end:]
            copy.writestr(name, data)


def write_pptx(path: Path, scale: int) -> None:
    deck = pptx.Presentation()
    for n in range(40 * scale):
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text = f"Part {n}"
        slide.placeholders[1].text = "\n".join(PROSE.sentences(1) for _ in range(5))
    deck.save(path)


def write_xlsx(path: Path, scale: int) -> None:
    book = openpyxl.Workbook()
    for row in rows(2000 * scale):
        book.active.append(row)
    book.save(path)


def write_csv(path: Path, scale: int) -> None:
    csv.writer(text := io.StringIO()).writerows(rows(2000 * scale))
    path.write_text(text.getvalue())


def write_ipynb(path: Path, scale: int) -> None:
    cells = []
    for _ in range(200 * scale):
        output = {"output_type": "stream", "name": "stdout", "text": PROSE.sentences(2)}
        cells.append({"cell_type": "markdown", "metadata": {}, "source": PROSE.sentences(6)})
        cells.append({"cell_type": "code", "metadata": {}, "source": "print(text)", "outputs": [output]})
    path.write_text(json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells}))


def seconds(path: Path) -> float:
    start = time.process_time()
    atomc.chunk(path)
    return time.process_time() - start


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for write in (write_html, write_docx, write_pptx, write_xlsx, write_csv, write_ipynb):
            suffix = write.__name__.removeprefix("write_")
            usual, large = Path(scratch, f"usual.{suffix}"), Path(scratch, f"large.{suffix}")
            write(usual, 1)
            write(large, 10)
            seconds(usual)  # Imports the libraries.
            first, second = seconds(usual), seconds(large)
            print(f"{suffix:>5}: {first:5.2f} s, and {second:5.2f} s at ten times the size ({second / first:.1f}×)")
