"""Reading a Word document. mammoth converts it to HTML, with tracked changes accepted."""

import io
import zipfile
from collections.abc import Iterator
from typing import Any

from turbohtml import Element, Node, Text

from atomc.documents.readers import html, office
from atomc.documents.readers.loading import OpenFile

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_NAMESPACES = {"": _W[1:-1], "w": _W[1:-1]}
_TEXT_PARTS = ("word/document", "word/footnotes", "word/endnotes")
_CODE_STYLES = ("Source Code", "Preformatted Text", "HTML Preformatted", "Code", "Code Block")
_STYLE_MAP = [
    "p[style-name='Title'] => h1:fresh",
    *(f"p[style-name='{name}'] => pre:separator('\\n')" for name in _CODE_STYLES),
    *(f"r[style-name='{name}'] => code" for name in ("Verbatim Char", "Source Text", "HTML Code")),
]
#: The start of the name of a bookmark that carries a list item's number through mammoth.
_NUMBER = "atomc-number-"


def read_docx(file: OpenFile) -> str:
    mammoth = office.library("mammoth", ".docx")
    office.library("lxml", ".docx")
    with office.opened(file, "Word document") as archive:
        styles = _Styles(archive)
        converted = mammoth.convert_to_html(
            _rewritten(archive, styles),
            style_map="\n".join([*_STYLE_MAP, *styles.heading_rules()]),
            include_embedded_style_map=False,
            convert_image=mammoth.images.img_element(lambda _: {}),
        )
        page = html.parse(converted.value)
        if any(name.startswith(("word/charts/", "word/diagrams/")) for name in archive.namelist()):
            file.warn("the charts and SmartArt in this document were not read")
        for item in page.select("ol > li:first-child"):
            if isinstance(item.parent, Element) and (mark := item.select_one(f":scope > a[id^={_NUMBER}]")):
                item.parent.attrs["start"] = str(mark.attr("id")).removeprefix(_NUMBER)
        _move_notes(page)
        return html.to_markdown(page)


class _Styles:
    """A document's paragraph styles and list definitions."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        styles, numbering = (
            office.parse_part(archive.read(name) if name in archive.namelist() else b"<none/>")
            for name in ("word/styles.xml", "word/numbering.xml")
        )
        self._styles = {it.get(f"{_W}styleId"): it for it in styles.iter(f"{_W}style")}
        self._lists = {it.get(f"{_W}numId"): it for it in numbering.iter(f"{_W}num")}
        self._definitions = {it.get(f"{_W}abstractNumId"): it for it in numbering.iter(f"{_W}abstractNum")}

    def inherited(self, element: Any, path: str) -> str | None:
        """Return a property of a paragraph or a style, or else of the styles that it is based on."""
        for _ in range(20):
            if (value := _value(element, path)) is not None or element is None:
                return value
            element = self._styles.get(_value(element, "pPr/pStyle") or _value(element, "basedOn"))
        return None

    def heading_rules(self) -> Iterator[str]:
        """Yield a rule for each style with an outline level, since templates name their headings freely."""
        for style in self._styles.values():
            level, name = self.inherited(style, "pPr/outlineLvl"), _value(style, "name")
            if name and level in list("012345678"):
                quoted = name.replace("\\", "\\\\").replace("'", "\\'")
                yield f"p[style-name='{quoted}'] => h{min(6, int(level) + 1)}:fresh"

    def first_number(self, list_id: str, level: int) -> int:
        instance, at_level = self._lists.get(list_id), f"[@w:ilvl='{level}']"
        definition = self._definitions.get(_value(instance, "abstractNumId"))
        override = _value(instance, f"lvlOverride{at_level}/startOverride")
        return int(override or _value(definition, f"lvl{at_level}/start") or 1)


def _value(element: Any, path: str) -> str | None:
    """Return the `w:val` of the element at a path of names without their namespace."""
    found = None if element is None else element.find(path, _NAMESPACES)
    return None if found is None else str(found.get(f"{_W}val", "true"))


def _rewritten(archive: zipfile.ZipFile, styles: _Styles) -> io.BytesIO:
    """Copy the XML parts, rewriting what mammoth would lose: equations, simple fields and the numbers of list items."""
    from lxml import etree  # type: ignore[import-untyped]

    with zipfile.ZipFile(result := io.BytesIO(), "w") as copy:
        for name in archive.namelist():
            if name.startswith(_TEXT_PARTS) and name.endswith(".xml"):
                root = office.parse_part(archive.read(name))
                _rewrite_runs(root)
                _number_items(root, styles)
                etree.strip_tags(root, f"{_W}fldSimple", f"{office.MATH}oMathPara", f"{_W}dir", f"{_W}bdo")
                copy.writestr(name, etree.tostring(root))
            elif name.endswith((".xml", ".rels")):
                copy.writestr(name, archive.read(name))
    return result


def _rewrite_runs(root: Any) -> None:
    for equation in list(root.iter(f"{office.MATH}oMath")):
        run = root.makeelement(f"{_W}r")
        run.append(root.makeelement(f"{_W}t"))
        run[0].text = office.equation_text(equation)
        equation.getparent().replace(equation, run)
    for mark in list(root.iterfind(f".//{_W}r/{_W}rPr/*")):
        if mark.tag == f"{_W}dstrike" and mark.get(f"{_W}val") not in ("0", "false"):
            mark.getparent().insert(0, root.makeelement(f"{_W}strike"))
        elif mark.tag == f"{_W}vanish" and mark.get(f"{_W}val") not in ("0", "false"):
            for hidden in mark.getparent().getparent().iter(f"{_W}t"):
                hidden.text = ""


def _number_items(root: Any, styles: _Styles) -> None:
    """Bookmark each list item with its number, so that a list goes on counting after a paragraph or a picture."""
    counters: dict[str, dict[int, int]] = {}
    for paragraph in root.iter(f"{_W}p"):
        list_id = styles.inherited(paragraph, "pPr/numPr/numId")
        if list_id and _value(paragraph, "pPr/rPr/del") is None:
            level = int(styles.inherited(paragraph, "pPr/numPr/ilvl") or 0)
            counts = counters[list_id] = {at: n for at, n in counters.get(list_id, {}).items() if at <= level}
            counts[level] = counts[level] + 1 if level in counts else styles.first_number(list_id, level)
            paragraph.append(root.makeelement(f"{_W}bookmarkStart", {f"{_W}name": f"{_NUMBER}{counts[level]}"}))


def _move_notes(page: Node) -> None:
    """Put each footnote and endnote below the block that refers to it, so that the two share a chunk."""
    notes = {f"#{note.attr('id')}": note for note in page.select("li[id^=footnote-], li[id^=endnote-]")}
    page.remove("a[href^='#footnote-ref-'], a[href^='#endnote-ref-']")
    references = page.select("sup > a[id^=footnote-ref-], sup > a[id^=endnote-ref-]")
    for number, reference in reversed(list(enumerate(references, 1))):
        note, block = notes.pop(reference.attr("href") or "", None), reference.closest("body > *")
        if note and block:
            note.tag = "div"
            first = note.select_one("p") or note
            first.insert(0, Text(" "))
            first.insert(0, html.verbatim(f"[^{number}]:"))
            block.insert_after(note.extract())
        reference.replace_with(html.verbatim(f"[^{number}]"))
