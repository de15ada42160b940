"""Narrowing to the atoms with some kind, domain or tag. Each is a label, such as `kind:rule`."""

from collections.abc import Iterable


def labels(**groups: Iterable[str] | str | None) -> list[list[str]]:
    """A group of labels for each filter that is given."""
    values = {key: [group] if isinstance(group, str) else list(group or ()) for key, group in groups.items()}
    return [
        [f"{key}:{it}".casefold().encode(errors="replace").decode() for it in group]
        for key, group in values.items()
        if group
    ]
