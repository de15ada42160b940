"""Reading an Excel workbook with openpyxl. Each sheet becomes a heading and its tables."""

import datetime
import io
import re
from collections.abc import Iterator
from decimal import ROUND_HALF_UP, Context, Decimal
from html import escape
from typing import Any

from atomc.documents.readers import html, office
from atomc.documents.readers.loading import OpenFile
from atomc.documents.readers.tables import Row, check_cells, sheet_html

_UNCALCULATED = re.compile(rb"(?:</f>|<f [^<>]*/>)(?:<v ?/>|<v></v>)?</c>")
_RANGE = re.compile(rb'<(?:\w+:)?(?:mergeCell|hyperlink) [^<>]*?ref="([A-Z]+\d+:[A-Z]+\d+)"')
#: A number format's parts: quoted text, an escaped character, a currency, what only pads or colours, and digits.
_FORMAT_PART = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|[_*].|\[[^\]]*\]|((?i:general)|[#0?,.]*[#0?],*\.?)')


def read_xlsx(file: OpenFile) -> str:
    openpyxl = office.library("openpyxl", ".xlsx")
    with office.opened(file, "Excel workbook") as archive:
        parts = [archive.read(name) for name in archive.namelist() if re.fullmatch(r"xl/worksheets/.*\.xml", name)]
        # openpyxl makes an object for each cell of a merged range.
        ranges = [openpyxl.utils.range_boundaries(it.decode()) for part in parts for it in _RANGE.findall(part)]
        merged = sum((right - left + 1) * (bottom - top + 1) for left, top, right, bottom in ranges)
        check_cells(file, merged + sum(part.count(b"<c ") for part in parts))
        book = openpyxl.load_workbook(io.BytesIO(file.data), data_only=True, keep_links=False)
        if any(map(_UNCALCULATED.search, parts)):
            _fill_in_formulas(file, book, openpyxl.load_workbook(io.BytesIO(file.data), keep_links=False))
        sections = []
        for sheet in book.worksheets:
            if tables := "".join(sheet_html(file, rows) for rows in _tables(sheet)):
                hidden = "" if sheet.sheet_state == "visible" else " (hidden sheet)"
                sections.append(html.to_markdown(html.parse(f"<h1>{escape(sheet.title)}{hidden}</h1>{tables}")))
        return "\n\n".join(sections)


def _fill_in_formulas(file: OpenFile, book: Any, with_formulas: Any) -> None:
    """Show the formula of each cell that has no saved result, as in a workbook that a script wrote."""
    count = 0
    for sheet in with_formulas.worksheets:
        for place, cell in sheet._cells.items():
            result = book[sheet.title].cell(*place)
            if cell.data_type == "f" and result.value is None and result.data_type == "n":
                result.value = getattr(cell.value, "text", cell.value)
                count += 1
    if count:
        file.warn("some formulas have no saved result, and are shown as written")


def _tables(sheet: Any) -> Iterator[list[Row]]:
    """Yield the rows of each table. A new one starts at a row of bold text below an empty row."""
    rows: dict[int, Row] = {}
    not_headers: set[int] = set()
    # `iter_rows` would visit every empty cell between A1 and the farthest cell.
    for (row, column), cell in sorted(sheet._cells.items()):
        if text := _cell_text(cell):
            rows.setdefault(row, {})[column] = text
            if row not in not_headers and not (isinstance(cell.value, str) and cell.font.b):
                not_headers.add(row)
    for merged in sheet.merged_cells.ranges:
        if text := rows.get(merged.min_row, {}).get(merged.min_col, ""):
            for row in range(merged.min_row + 1, merged.max_row + 1):
                if row in rows:
                    rows[row][merged.min_col] = text
    table: list[Row] = []
    for number, cells in rows.items():
        header = number if len(cells) > 1 else number + 1  # A title may come first.
        is_header = len(rows.get(header, ())) > 1 and header not in not_headers and header + 1 in rows
        if is_header and number - 1 not in rows:
            yield table
            table = []
        table.append(cells)
    yield table


def _cell_text(cell: Any) -> str:
    if cell.value is None and not cell.comment:
        return ""
    text = _shown(cell.value, cell.number_format).strip()
    if text and cell.font.strike:
        text += " (struck out)"
    if cell.hyperlink and cell.hyperlink.target and text not in cell.hyperlink.target:
        text += f" ({cell.hyperlink.target})"
    return f"{text} (Note: {' '.join(cell.comment.text.split())})" if cell.comment else text


def _shown(value: Any, number_format: str) -> str:
    """Return a value as Excel shows it, except that dates are in ISO order, which no locale misreads."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number(value, number_format)
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        sign = "-" if value.days < 0 else ""
        return f"{sign}{minutes // 60}:{minutes % 60:02}" + (f":{seconds:02}" if "s" in number_format.lower() else "")
    if isinstance(value, datetime.datetime | datetime.time):
        codes = _FORMAT_PART.sub("", number_format).lower()
        date = "%Y-%m-%d" if "d" in codes else "%Y-%m" if "y" in codes else ""
        time = "%H:%M:%S" if "s" in codes else "%H:%M" if "h" in codes else ""
        return value.strftime(time if isinstance(value, datetime.time) and time else f"{date} {time}".strip() or "%F")
    return "" if value is None else re.sub("_x000[AD]_", "\n", str(value))


def _number(value: float, number_format: str) -> str:
    """Apply a format's decimals, separators, percent sign and units. Any other format gives the plain number."""
    plain, sections = f"{value:.15g}", number_format.split(";")
    has_own_sign = value < 0 and len(sections) > 1 and re.search(r"[-(]", re.sub(r"\[.*?\]|_.", "", sections[1]))
    section = sections[1] if has_own_sign else sections[0]
    digits = [part[4] for part in _FORMAT_PART.finditer(section) if part[4]]
    if len(digits) != 1 or re.search(r"\[[<>=]", number_format):
        return plain
    number = abs(Decimal(plain)) * (100 if "%" in _FORMAT_PART.sub("", section) else 1)
    if digits[0].lower() == "general":
        text = plain.removeprefix("-")
    else:
        pattern = digits[0].rstrip(",")
        whole, _, fraction = pattern.partition(".")
        number /= 1000 ** (len(digits[0]) - len(pattern))
        number = number.quantize(Decimal(10) ** -len(fraction), ROUND_HALF_UP, Context(prec=400))
        before, _, after = format(number, ",f" if "," in whole else "f").partition(".")
        after = after.rstrip("0").ljust(fraction.count("0"), "0")
        text = before.zfill(whole.count("0")) + (f".{after}" if after else "")
    shown = _FORMAT_PART.sub(lambda part: text if part[4] else part[1] or part[2] or part[3] or "", section).strip()
    return f"-{shown}" if value < 0 and not has_own_sign else shown
