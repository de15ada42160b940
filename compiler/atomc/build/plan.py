"""Which files of a compiled folder may differ from what a corpus needs there."""

import hashlib
import marshal
from collections.abc import Mapping
from typing import NamedTuple

from atomc.build.corpus import Corpus
from atomc.build.unit import digest
from atomc.diagnostics import AtomcError, Place, diagnose
from atomc.emit import survey
from atomc.emit.graph_file import graph_yaml
from atomc.emit.index import index_xml
from atomc.emit.layout import OWN_FILES
from atomc.emit.writer import Change


class Plan(NamedTuple):
    changes: list[Change]
    index_xml: bytes
    stale: list[str]
    #: For each atom, the digests of what its folder will hold.
    contents: dict[str, str]


class SourceChangedError(AtomcError):
    """A source was saved between two readings of it in one build."""


def plan(corpus: Corpus, out: str, written: Mapping[str, str]) -> Plan:
    """`written` has the `contents` of the folders that earlier builds wrote, or "" where someone touched one."""
    graph, config = corpus.graph, corpus.job.config
    present = survey.folders(out)
    contents: dict[str, str] = {}
    due: list[tuple[str, bytes]] = []
    lacking: set[str] = set()
    for name, unit in corpus.units.items():
        for entry, own in zip(unit.entries, unit.outputs, strict=True):
            edges = graph.edges[entry.id], graph.incoming[entry.id]
            # Version 2 of marshal gives equal bytes for equal values, and far sooner than `graph_yaml`.
            contents[entry.id] = own + hashlib.blake2b(marshal.dumps(edges, 2), digest_size=8).hexdigest()
            held = written.get(entry.id, "") if entry.id in present else ""
            if held == contents[entry.id]:
                continue
            due.append((entry.id, graph_yaml(entry.id, *edges).encode()))
            at_hand = entry.id in corpus.files or held.startswith(own)
            if not at_hand and (entry.id not in present or _on_disk(f"{out}/{entry.id}") != own):
                lacking.add(name)
    _render_again(corpus, sorted(lacking))
    kept = (None,) * len(OWN_FILES)
    changes = [Change(atom, (*corpus.files.get(atom, kept), edges), atom not in present) for atom, edges in sorted(due)]
    index = index_xml(graph, corpus.job.tokenizer_name(), config.aims, config.ceilings).encode()
    return Plan(changes, index, survey.stale(out, present, graph.entries, written), contents)


def _on_disk(folder: str) -> str:
    return digest(*(survey.read(f"{folder}/{file}") or b"" for file in OWN_FILES))


def _render_again(corpus: Corpus, names: list[str]) -> None:
    """The cache holds no output, so what someone edited or deleted is made again from its source."""
    before = {name: corpus.units[name] for name in names}
    corpus.recompile([(name, unit.slugs) for name, unit in before.items()])
    for name, unit in before.items():
        if corpus.units[name] != unit:
            message = "this file changed during the build"
            raise SourceChangedError(diagnose("unreadable", message, Place(name), hint="build again"))
