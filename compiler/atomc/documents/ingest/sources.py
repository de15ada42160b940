"""Nodes as `.prime` files. Each carries a checksum, so that a person's edit is known without any other record."""

import contextlib
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path

from atomc.documents.ingest.front_matter import FrontMatter
from atomc.documents.ingest.node import Node, mark
from atomc.documents.ingest.normalization import printable
from atomc.language.entry import ALWAYS_APPLY
from atomc.language.layout import SUFFIX
from atomc.language.syntax.formatter import WIDTH
from atomc.language.syntax.literals import spell
from atomc.support.diagnostics import Diagnostic, Place, diagnose
from atomc.support.files import atomic
from atomc.support.files.disk import read, shown, writing

_HEADER = "// Made by atomc ingest (format 1, {}). Once you edit this file, ingest leaves it alone.\n"
_SIGNED = re.compile(r"// Made by atomc ingest \(format 1, (\w+)\).*\n")


def prime(node: Node, domain: str, about: FrontMatter) -> str:
    """A node's source, in the layout of `atomc fmt`."""
    authors = [f"{key}: {spell(model)}" for key, model in sorted(node.written_by.items())]
    groups: list[dict[str, str | None]] = [
        {"id": spell(node.id), "version": '"1.0.0"', "name": spell(node.name), "domain": domain and spell(domain)},
        {"summary": spell(node.summary), "description": _text(node.description), "context": _text(node.context)},
        {"rewrite": _text(node.rewrite), "continues": _text(node.continues), "text": _text(printable(node.text))},
        {"includes": _bracketed("includes", [spell(child.id) for child in node.children], "[]")},
        {
            "globs": _bracketed("globs", [*map(spell, about.globs)], "[]"),
            "tags": f"[{ALWAYS_APPLY}]" if about.always_applies and not node.children else "",
            "source": node.source and spell(printable(node.source)),
            "message-id": node.message_id and spell(printable(node.message_id)),
            "written-by": _bracketed("written-by", authors, "{}"),
        },
    ]
    fields = ["".join(f"  {key}: {value}\n" for key, value in group.items() if value) for group in groups]
    header = "".join(word.capitalize() for word in re.findall("[a-z0-9]+", node.file_stem))
    body = f"{node.kind} {header} {{\n" + "\n".join(filter(None, fields)) + "}\n"
    return _HEADER.format(mark(body, length=12)) + body


def _text(text: str) -> str:
    """A pipe block where that gives back exactly the text, and else a quoted string."""
    lines = text.split("\n")
    if len(lines) == 1 or text[0] in " \t" or any(line and not line.strip(" \t") for line in lines):
        return text and spell(text)
    return "|" + "".join(f"\n    {line}" if line else "\n" for line in lines)


def _bracketed(key: str, items: list[str], brackets: str) -> str:
    padding = " " * (brackets == "{}")
    flat = f"{brackets[0]}{padding}{', '.join(items)}{padding}{brackets[1]}"
    if not items or len(f"  {key}: {flat}") <= WIDTH:
        return flat if items else ""
    return brackets[0] + "".join(f"\n    {item}{'' if padding else ','}" for item in items) + f"\n  {brackets[1]}"


class Folder:
    """The sources of one scope. `counts` has how many were `written`, `unchanged`, `removed` and `kept`."""

    def __init__(self, root: Path, *, force: bool) -> None:
        self._root = root
        self._force = force
        self.counts: Counter[str] = Counter()

    def update(self, name: str, files: Mapping[str, str]) -> Iterator[Diagnostic]:
        """Make the subfolder `name` hold these files, by stem, and no others of ingest's making."""
        folder = self._root / name
        with writing(folder):
            if folder.is_symlink():
                raise OSError("it is a symbolic link, which atomc does not write through")
            folder.mkdir(parents=True, exist_ok=True)
            for stem, text in files.items():
                yield from self._put(folder / f"{stem}{SUFFIX}", text)
            for path in sorted(folder.iterdir()):
                if path.name.startswith(".atomc-") and path.suffix == ".tmp":
                    path.unlink()
                elif path.suffix == SUFFIX and path.stem not in files:
                    yield from self._remove(path)
        with contextlib.suppress(OSError):
            folder.rmdir()

    def _put(self, path: Path, text: str) -> Iterator[Diagnostic]:
        found = _read(path)
        if found == text:
            self.counts["unchanged"] += 1
        elif self._force or _is_untouched(found) or not (path.exists() or path.is_symlink()):
            atomic.replace(path, text.encode())
            self.counts["written"] += 1
        else:
            self.counts["kept"] += 1
            if found.partition("\n")[0] != text.partition("\n")[0]:
                yield _edited(path, "this atom was edited, so it was not brought up to date with its document")

    def _remove(self, path: Path) -> Iterator[Diagnostic]:
        if _SIGNED.match(found := _read(path)):
            if self._force or _is_untouched(found):
                path.unlink()
                self.counts["removed"] += 1
            else:
                self.counts["kept"] += 1
                yield _edited(path, "this atom's text is gone from its document, but it was edited, so it stays")


def _read(path: Path) -> str:
    return (read(str(path)) or b"").decode("utf-8-sig", "replace").replace("\r\n", "\n")


def _is_untouched(text: str) -> bool:
    header = _SIGNED.match(text)
    return header is not None and header[1] == mark(text[header.end() :], length=12)


def _edited(path: Path, message: str) -> Diagnostic:
    return diagnose(
        "edited-atom", message, Place(shown(path)), hint="delete it, or pass `--force`, to give up the edit"
    )
