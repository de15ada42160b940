"""The tables `lines` and `pages`, in which a document's top atom says where each of its passages starts.

The key `@id+120` gives the number at that offset of the passage's text: a new page, or a line that counting would miss.
"""

from atomc.language.syntax.tree import Declaration, Field, Object, Scalar

LINES, PAGES = "lines", "pages"
OFFSET_MARK = "+"


def location_fields(node: Declaration) -> list[Field]:
    """Return the tables of a passage or section. A field of the same name and another shape is ordinary content."""
    if node.kind not in ("passage", "section"):
        return []
    return [
        field
        for field in node.body.fields
        if field.key in (LINES, PAGES)
        and isinstance(field.value, Object)
        and all(map(_is_location, field.value.fields))
    ]


def _is_location(entry: Field) -> bool:
    value = entry.value
    return entry.key.startswith("@") and isinstance(value, Scalar) and value.type == "NUMBER" and value.text.isdigit()
