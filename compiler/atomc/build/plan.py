"""Which files of a compiled folder may differ from what a corpus needs there."""

import hashlib
import marshal
from collections.abc import Callable, Mapping
from typing import NamedTuple

from atomc.build.compilation import Compilation
from atomc.build.emit import survey
from atomc.build.emit.graph_file import graph_yaml
from atomc.build.emit.index import index_xml
from atomc.build.emit.writer import Change
from atomc.language.graph import Graph
from atomc.language.layout import OWN_FILES
from atomc.support.diagnostics import AtomcError, Place, diagnose
from atomc.support.files.disk import read
from atomc.support.files.stamps import digest


class Plan(NamedTuple):
    changes: list[Change]
    index_xml: bytes
    stale: list[str]
    #: For each atom, the digests of what its folder will hold.
    contents: dict[str, str]


class SourceChangedError(AtomcError):
    """A source was saved between two readings of it in one build."""


def plan(corpus: Compilation, out: str, earlier: Callable[[], Mapping[str, str]]) -> Plan:
    """`earlier` gives the `contents` of the folders that earlier builds wrote, or "" where someone touched one.

    It is called late, since it may have to wait.
    """
    graph, config = corpus.graph, corpus.job.config
    index = index_xml(graph, corpus.job.tokenizer_name(), config.aims, config.ceilings).encode()
    atoms = [
        (name, entry.id, own)
        for name, unit in corpus.units.items()
        for entry, own in zip(unit.entries, unit.outputs, strict=True)
    ]
    contents = {atom: own + _edges_digest(graph, atom) for _, atom, own in atoms}
    present, written = survey.folders(out), earlier()
    due: list[tuple[str, bytes]] = []
    lacking: set[str] = set()
    for name, atom, own in atoms:
        if (held := written.get(atom, "") if atom in present else "") == contents[atom]:
            continue
        due.append((atom, graph_yaml(atom, graph.edges[atom], graph.incoming[atom]).encode()))
        at_hand = atom in corpus.files or held.startswith(own)
        if not at_hand and (atom not in present or _on_disk(f"{out}/{atom}") != own):
            lacking.add(name)
    _render_again(corpus, sorted(lacking))
    kept = (None,) * len(OWN_FILES)
    changes = [Change(atom, (*corpus.files.get(atom, kept), edges), atom not in present) for atom, edges in sorted(due)]
    return Plan(changes, index, survey.stale(out, present, graph.entries, written), contents)


def _edges_digest(graph: Graph, atom: str) -> str:
    # Version 2 of marshal gives equal bytes for equal values, and far sooner than `graph_yaml`.
    return hashlib.blake2b(marshal.dumps((graph.edges[atom], graph.incoming[atom]), 2), digest_size=8).hexdigest()


def _on_disk(folder: str) -> str:
    return digest(*(read(f"{folder}/{file}") or b"" for file in OWN_FILES))


def _render_again(corpus: Compilation, names: list[str]) -> None:
    """The cache holds no output, so what someone edited or deleted is made again from its source."""
    before = {name: corpus.units[name] for name in names}
    corpus.recompile([(name, unit.slugs) for name, unit in before.items()])
    for name, unit in before.items():
        if corpus.units[name] != unit:
            message = "this file changed during the build"
            raise SourceChangedError(diagnose("unreadable", message, Place(name), hint="build again"))
