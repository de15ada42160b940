"""Ids become folders, so each must be safe and distinct on every system."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from atomc.atom import Atom
from atomc.diagnostics import Diagnostic, Related, diagnose, quoted
from atomc.entry import Entry
from atomc.model import Scalar
from atomc.text.prose import slug

MAX_PART_BYTES = 200
_STRAY = re.compile(r"[^\w.-]")
_DEVICE = re.compile(r"(?:con|prn|aux|nul|(?:com|lpt)[0-9¹²³])(?:\.|$)", re.IGNORECASE)


def check_id(atom: Atom) -> Diagnostic | None:
    value = atom.value("id")
    if value is None or (isinstance(value, Scalar) and not value.content):
        hint = f'add `id: "@scope/{atom.kind.lower()}-{slug(atom.node.name)}"`'
        return atom.diagnose("missing-id", f"{quoted(atom.node.name)} has no id", value, hint=hint)
    if fault := id_fault(atom.id):
        message = f"the id {quoted(atom.id)} {fault}" if atom.id else "an id must be text"
        hint = "an id is `@scope/name`, in letters, digits, `-`, `_` and `.`"
        return diagnose("unsafe-id", message, atom.place(value), hint=hint)
    return None


def id_fault(atom_id: str) -> str | None:
    """Why an id cannot name a folder, or None if it can."""
    if not atom_id.startswith("@") or atom_id.count("/") != 1:
        return "is not of the form `@scope/name`"
    scope, name = atom_id[1:].split("/")
    for part in (scope, name):
        if not part:
            return "has an empty part"
        if stray := _STRAY.search(part):
            return f"holds {stray[0]!r}"
        if part[0] in ".-" or part[-1] == "." or ".." in part:
            return "has a part that starts with `.` or `-`, ends with `.`, or holds `..`"
        if len(part.encode()) > MAX_PART_BYTES:
            return f"has a part longer than {MAX_PART_BYTES} bytes"
    return "has a name that Windows keeps for a device" if _DEVICE.match(name) else None


def folded(name: str) -> str:
    """The spelling under which macOS and Windows would find a folder."""
    return name.lower() if name.isascii() else unicodedata.normalize("NFKC", name).casefold()


def check_distinct(entries: Iterable[Entry]) -> Iterator[Diagnostic]:
    ids: dict[str, Entry] = {}
    scopes: dict[str, Entry] = {}
    for entry in entries:
        key = folded(entry.id)
        first = ids.setdefault(key, entry)
        if first is entry:
            first = scopes.setdefault(key.partition("/")[0], entry)
            ours, theirs = entry.id.partition("/")[0], first.id.partition("/")[0]
            if ours == theirs:
                continue
        else:
            ours, theirs = entry.id, first.id
        if ours == theirs:
            message, hint = f"the id `{ours}` is already taken", None
        else:
            message, hint = f"`{ours}` differs from `{theirs}` only in case", "macOS and Windows give both one folder"
        related = [Related(first.place, "it is first used here")]
        yield diagnose("duplicate-id", message, entry.place, atom=entry.id, hint=hint, related=related)
