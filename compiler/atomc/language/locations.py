"""The tables `lines` and `pages`, in which a document's top atom says where each of its passages starts."""

from atomc.language.syntax.tree import Declaration, Field, Object, Scalar

LINES, PAGES = "lines", "pages"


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
