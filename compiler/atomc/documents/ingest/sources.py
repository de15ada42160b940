"""Writing nodes as `.prime` files. Each file's first line has a checksum, which shows whether a person edited it."""

import codecs
import contextlib
import re
from collections import Counter
from collections.abc import Collection, Mapping
from pathlib import Path

from atomc.documents.ingest.front_matter import FrontMatter
from atomc.documents.ingest.node import Node, short_hash
from atomc.documents.ingest.normalization import printable
from atomc.language.atom import atoms_of
from atomc.language.entry import ALWAYS_APPLY
from atomc.language.layout import SUFFIX
from atomc.language.locations import LINES, PAGES, location_fields
from atomc.language.syntax.formatter import WIDTH
from atomc.language.syntax.literals import spell
from atomc.language.syntax.parser import parse
from atomc.language.syntax.tree import Scalar
from atomc.support.diagnostics import Diagnostic, ParseError, diagnose
from atomc.support.files.disk import unicode_name
from atomc.support.files.encoding import decode, read_bytes, read_source
from atomc.support.files.owned import FolderPlan, OwnedFolder
from atomc.support.text.source import Source

_HEADER = "// Made by atomc ingest (format 1, {}). Once you edit this file, ingest leaves it alone.\n"
_HEADER_PATTERN = re.compile(r"// Made by atomc ingest \(format 1, (\w+)\).*\n")
#: The table of lines or pages. The checksum leaves it out, because it changes whenever text moves.
_TABLE = re.compile(rf'(?m)^  (?:{LINES}|{PAGES}): \{{(?:\s+"@[^"\n]+": \d+,?)+\s+\}}\n')
_EDITED_AND_OUTDATED = "this atom was edited, so it was not brought up to date with its document"
_EDITED_AND_GONE = "this atom's text is gone from its document, but it was edited, so it stays"


def atom_source(node: Node, domain: str, about: FrontMatter) -> str:
    """Return a node's source text, in the layout of `atomc fmt`."""
    authors = [f"{key}: {spell(model)}" for key, model in sorted(node.written_by.items())]
    groups: list[dict[str, str | None]] = [
        {"id": spell(node.id), "version": '"1.0.0"', "name": spell(node.name), "domain": domain and spell(domain)},
        {"summary": spell(node.summary), "description": _text(node.description), "context": _text(node.context)},
        {"rewrite": _text(node.rewrite), "continues": _text(node.continues), "text": _text(printable(node.text))},
        {"includes": _bracketed("includes", [spell(child.id) for child in node.children], "[]")},
        {
            "globs": _bracketed("globs", [*map(spell, about.globs)], "[]"),
            "tags": f"[{ALWAYS_APPLY}]" if about.always_applies and not node.children else "",
            "source": node.source and spell(printable(unicode_name(node.source))),
            "message-id": node.message_id and spell(printable(node.message_id)),
            "written-by": _bracketed("written-by", authors, "{}"),
            **{
                key: _bracketed(key, [f"{spell(name)}: {number}" for name, number in table.items()], "{}")
                for key, table in node.locations.items()
            },
        },
    ]
    fields = ["".join(f"  {key}: {value}\n" for key, value in group.items() if value) for group in groups]
    header = "".join(word.capitalize() for word in re.findall("[a-z0-9]+", node.file_stem))
    body = f"{node.kind} {header} {{\n" + "\n".join(filter(None, fields)) + "}\n"
    return _HEADER.format(_checksum(body)) + body


def _text(text: str) -> str:
    """Write text as a pipe block if that preserves it exactly, and otherwise as a quoted string."""
    lines = text.split("\n")
    if len(lines) == 1 or text[0] in " \t" or any(line and not line.strip(" \t") for line in lines):
        return text and spell(text)
    return "|" + "".join(f"\n    {line}" if line else "\n" for line in lines)


def _bracketed(key: str, items: list[str], brackets: str) -> str:
    if not items:
        return ""
    opening, closing = brackets[0], brackets[1]
    padding, comma = (" ", "") if brackets == "{}" else ("", ",")
    flat = f"{opening}{padding}{', '.join(items)}{padding}{closing}"
    if len(f"  {key}: {flat}") <= WIDTH:
        return flat
    return opening + "".join(f"\n    {item}{comma}" for item in items) + f"\n  {closing}"


class ScopeFolder:
    """Updates the sources of one scope. `counts` has how many were `written`, `unchanged`, `removed` and `kept`."""

    def __init__(self, folder: OwnedFolder, *, force: bool, check: bool) -> None:
        self._folder = folder
        self._force = force
        self._check = check
        self.counts: Counter[str] = Counter()
        self.written: list[str] = []
        self.removed: list[str] = []

    def apply(self, plan: FolderPlan, subfolder: str) -> None:
        """Record a plan's changes, and make them unless the run only checks."""
        self.written += plan.write
        self.removed += plan.remove
        if not self._check:
            self._folder.remove_leftovers([subfolder])
            self._folder.apply(plan)

    def update(self, subfolder: str, sources: Mapping[str, str]) -> list[Diagnostic]:
        """Make a subfolder hold these sources, by stem, and no others of ingest's. Return warnings of edited ones."""
        self._folder.refuse_links([f"{subfolder}/"])
        files = {f"{subfolder}/{stem}{SUFFIX}": text.encode() for stem, text in sources.items()}
        stale = [name for name in self._sources_in(subfolder) if name not in files and self._has_header(name)]
        plan = self._folder.plan(files, stale, lambda name: self._force or _is_unedited(self._folder.text(name)))
        self.apply(plan, subfolder)
        edited_stale = sorted(set(stale) - set(plan.remove))
        self.counts.update(written=len(plan.write), unchanged=len(files) - len(plan.write) - len(plan.foreign))
        self.counts.update(removed=len(plan.remove), kept=len(plan.foreign) + len(edited_stale))
        for name in (*plan.foreign, *edited_stale):
            self._update_table(name, sources.get(Path(name).stem, ""))
        warnings = dict.fromkeys(edited_stale, _EDITED_AND_GONE)
        for name in plan.foreign:
            # The first line has the checksum of what ingest wrote, so it differs only if the document changed.
            if self._folder.text(name).partition("\n")[0] != files[name].decode().partition("\n")[0]:
                warnings[name] = _EDITED_AND_OUTDATED
        hint = "delete it, or pass `--force`, to give up the edit"
        return [diagnose("edited-atom", text, self._folder.place(name), hint=hint) for name, text in warnings.items()]

    def _update_table(self, name: str, generated: str) -> None:
        """Copy the table of lines or pages from the source that ingest made into the file that a person edited."""
        path, table = Path(self._folder.root, name), _TABLE.search(generated)
        if path.is_symlink():
            return
        with contextlib.suppress(ParseError):  # `compile` reports a file that does not parse.
            data = read_bytes(path, name)
            source = decode(data, name)
            if (text := _with_table(source, path.stem, table[0] if table else "")) != source.text:
                text = text.replace("\n", "\r\n") if b"\r\n" in data else text
                updated = text.encode("utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "utf-8")
                self.apply(self._folder.plan({name: updated}, (), lambda _: True), name.partition("/")[0])

    def unrecorded(self, recorded: Collection[str]) -> dict[str, str]:
        """Return the document of each subfolder that ingest wrote but did not record, as after an interruption."""
        documents = {}
        for subfolder in sorted({path.name for path in Path(self._folder.root).glob("*")}.difference(recorded)):
            # An id has its folder's name in it, so an atom that a person moved here does not count.
            own = (f"{subfolder}/passage-{subfolder}-", f"{subfolder}/section-{subfolder}")
            for name in self._sources_in(subfolder):
                if name.startswith(own) and self._has_header(name) and (source := self._field(name, "source")):
                    documents[subfolder] = source
                    break
        return documents

    def restore_texts(self, subfolder: str, top: Node) -> None:
        """Fill in a stored tree's passages from their atoms, since the sidecar holds no text."""
        for node in top.walk():
            if not node.children:
                name = f"{subfolder}/{node.file_stem}{SUFFIX}"
                node.text, node.rewrite = self._field(name, "text"), self._field(name, "rewrite")

    def _sources_in(self, subfolder: str) -> list[str]:
        folder = Path(self._folder.root, subfolder)
        return [] if folder.is_symlink() else sorted(f"{subfolder}/{path.name}" for path in folder.glob(f"*{SUFFIX}"))

    def _has_header(self, name: str) -> bool:
        return bool(_HEADER_PATTERN.match(self._folder.text(name)))

    def _field(self, name: str, key: str) -> str:
        """Return a text field of a source's first atom, or "" if it cannot be read."""
        with contextlib.suppress(ParseError, IndexError):
            value = atoms_of(parse(read_source(Path(self._folder.root, name), name)))[0].value(key)
            if isinstance(value, Scalar):
                return value.text
        return ""


def _is_unedited(text: str) -> bool:
    header = _HEADER_PATTERN.match(text)
    return header is not None and header[1] == _checksum(text[header.end() :])


def _checksum(body: str) -> str:
    return short_hash(_TABLE.sub("", body), length=12)


def _with_table(source: Source, stem: str, table: str) -> str:
    """Return an edited source with `table`, which may be empty, in place of its atom's table of lines or pages."""
    text = source.text
    atom = next((it for it in atoms_of(parse(source)) if it.id.endswith(f"/{stem}")), None)
    if atom is None:
        return text
    if fields := location_fields(atom.node):
        before, after = text[: fields[0].start], text[fields[0].value.end :]
        return (
            before + table.strip() + after if table else before.rstrip(" \t") + after.lstrip(", \t").removeprefix("\n")
        )
    end = atom.node.body.end - 1
    return text[:end].rstrip(" \t").removesuffix("\n") + f"\n{table}{text[end:]}" if table else text
