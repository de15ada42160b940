"""Compiling one source file. It needs nothing from the others but what its slugs mean, and touches no disk."""

import re
import statistics
from collections.abc import Iterator, Mapping

from atomc import links, tokens
from atomc.atom import Atom, atoms_of
from atomc.build.unit import Files, Unit, digest
from atomc.checks.identity import check_id
from atomc.checks.projections import check_ceilings, check_complete
from atomc.checks.schema import check_schema
from atomc.config import Config
from atomc.diagnostics import AtomcError, Diagnostic, ParseError, diagnose
from atomc.emit.atom_file import atom_yaml, quality
from atomc.emit.index import UNWRITABLE
from atomc.encoding import decode
from atomc.entry import Entry, Link
from atomc.kinds.kind import Projections, SplitContext, Splitter
from atomc.kinds.registry import Registry
from atomc.model import LEVELS, canonical
from atomc.projections.parts import Outline
from atomc.projections.splitter import Splitting
from atomc.projections.templates import Templates
from atomc.syntax.parser import parse
from atomc.text.prose import one_line

_ID_LINE = re.compile(r'\bid[ \t]*:[ \t]*"?(@[\w.-]+/[\w.-]+)')


class Compiler:
    """Holds what is the same for every file of a project. Making one raises `ConfigError` if that is broken."""

    def __init__(self, config: Config, *, little_text: bool = False) -> None:
        self.config = config
        self.registry = Registry(config)
        self.templates = Templates(self.registry.template_folders)
        self.tokenizer = tokens.load(config.tokenizer, little_text=little_text)
        self._verbs = dict.fromkeys([*links.VERBS, *map(canonical, config.verbs)])
        self._outlines: dict[str, Outline] = {}

    def compile(self, name: str, data: bytes, slugs: Mapping[str, str]) -> tuple[Unit, dict[str, Files]]:
        """`name` is the file's path in the source folder, and `slugs` is keyed by `slug_key`."""
        unit = Unit(digest(data), dict(slugs), [], [], [], [])
        try:
            atoms = atoms_of(parse(decode(data, name)), self._verbs, slugs)
        except ParseError as error:
            unit.diagnostics.extend(error.diagnostics)
            unit.unparsed.extend(_ID_LINE.findall(data.decode(errors="replace")))
            return unit, {}
        files: dict[str, Files] = {}
        for atom in atoms:
            unit.diagnostics.extend(check_schema(atom, self.registry))
            if problem := check_id(atom):
                unit.diagnostics.append(problem)
                continue
            try:
                entry, files[atom.id] = self._compile_atom(atom, unit.diagnostics)
            except AtomcError as error:
                unit.diagnostics.extend(error.diagnostics)
                entry = _entry(atom, "", (0, 0, 0))
            unit.entries.append(entry)
            unit.outputs.append(digest(*files.get(atom.id, ())))
        return unit, files

    def _compile_atom(self, atom: Atom, diagnostics: list[Diagnostic]) -> tuple[Entry, Files]:
        kind, origin = self.registry.get(atom.kind)
        outline = self._outlines.get(atom.kind) or self._outlines.setdefault(atom.kind, Outline(kind))
        splitting = Splitting(atom, outline, self.templates, self.tokenizer, self.config)
        if kind.splitter:
            projections = self._run_splitter(kind.splitter, origin, atom, splitting)
            authors = dict.fromkeys(LEVELS, f"the splitter of {origin}")
        else:
            projections = splitting.projections()
            authors = {level: f"the template {self.templates.label(level, atom.kind)}" for level in LEVELS}
        summary, core, full = map(splitting.count, projections[:3])
        counts = {"summary": summary, "core": core, "full": full}
        diagnostics += check_ceilings(atom, counts, self.config.ceilings, authors)
        diagnostics += check_complete(atom, projections.full, authors["full"])
        entry = _entry(atom, projections.claim, (summary, core, full))
        diagnostics += _check_writable(atom, entry)
        return entry, tuple(text.encode() for text in (atom_yaml(atom, projections, counts), *projections[:3]))

    def _run_splitter(self, splitter: Splitter, origin: str, atom: Atom, splitting: Splitting) -> Projections:
        try:
            made = splitter(
                atom, SplitContext(splitting.count, self.config.aims, self.config.ceilings, splitting.projections)
            )
            if not isinstance(made, Projections) or not all(isinstance(text, str) for text in made):
                raise TypeError("a splitter must return atomc.Projections of strings")
            "".join(made).encode()
            if not all(text.strip() for text in made[:3]):
                raise ValueError("a level is empty")
        except AtomcError:
            raise
        except (Exception, SystemExit) as error:
            message = f"the splitter of {origin} fails on this atom: {type(error).__name__}: {error}"
            raise AtomcError(atom.diagnose("broken-plugin", message)) from error
        summary, core, full = (text.replace("\r\n", "\n").rstrip("\n") + "\n" for text in made[:3])
        first_line = next((line for line in summary.split("\n") if line.strip() and line[0] != "#"), atom.name)
        return Projections(summary, core, full, one_line(made.claim).strip() or first_line.lstrip("> ").strip())


def _entry(atom: Atom, claim: str, counts: tuple[int, int, int]) -> Entry:
    found = tuple(Link(target.verb, target.written, *atom.place(target.scalar)[1:]) for target in atom.targets)
    cluster = (atom.words("domain") or atom.words("tags") or ["general"])[0]
    score = f"{statistics.fmean(scores.values()):.1f}" if (scores := quality(atom)) else None
    return Entry(
        atom.id, atom.kind, atom.place(atom.value("id")), claim, cluster, counts, score, atom.deprecated_at, found
    )


def _check_writable(atom: Atom, entry: Entry) -> Iterator[Diagnostic]:
    indexed = [
        entry.kind,
        entry.claim,
        entry.cluster,
        entry.deprecated_at or "",
        *(link.target for link in entry.links),
    ]
    if found := UNWRITABLE.search("".join(indexed)):
        at = max(atom.node.start, atom.source.text.find(found[0], atom.node.start, atom.node.body.end))
        message = f"the index is XML, which cannot hold the character U+{ord(found[0]):04X}"
        yield diagnose("unwritable-character", message, atom.source.place(at, at + 1), atom=atom.id, hint="remove it")
