"""A build: compile each source, link and check the whole, and only then write."""

import os
from pathlib import Path

from atomc.atom import slug_key
from atomc.build.compiler import Compiler, Files
from atomc.build.report import Report, graded, located, passes, token_totals
from atomc.build.sources import scan
from atomc.build.unit import Unit
from atomc.checks.identity import check_distinct
from atomc.checks.references import check_cycles, check_references
from atomc.config import Config, shown
from atomc.diagnostics import ParseError, diagnose
from atomc.emit import survey
from atomc.emit.graph_file import graph_yaml
from atomc.emit.index import index_xml
from atomc.emit.writer import Change, Writer
from atomc.encoding import read_bytes
from atomc.graph import Graph
from atomc.kinds import builtin
from atomc.model import LEVELS


def build(config: Config, src: Path, out: Path) -> Report:
    compiler = Compiler(config)
    sources = scan(src)
    problems = list(sources.problems)
    units: dict[str, Unit] = {}
    files: dict[str, Files] = {}

    def compile_file(name: str, slugs: dict[str, str]) -> None:
        try:
            units[name], made = compiler.compile(name, read_bytes(src / name, name), slugs)
            files.update(made)
        except ParseError as error:
            problems.extend(error.diagnostics)

    for name in sources.stamps:
        compile_file(name, {})
    kinds = [kind.name for kind in builtin.PLUGIN.kinds]
    graph = Graph((entry for unit in units.values() for entry in unit.entries), kinds)
    for name, unit in list(units.items()):
        slugs = {
            slug_key(entry.id, link.target): target
            for entry in unit.entries
            for link in entry.links
            if (target := graph.target(entry, link)) != link.target
        }
        if slugs:
            compile_file(name, slugs)
    entries = [entry for unit in units.values() for entry in unit.entries]
    graph = Graph(entries, kinds)

    if not sources.stamps:
        problems.append(diagnose("no-sources", f"there are no `.prime` files in {shown(src)}"))
    problems += [found for unit in units.values() for found in unit.diagnostics]
    problems += check_distinct(entries)
    problems += check_references(graph, {atom_id for unit in units.values() for atom_id in unit.unparsed})
    problems += check_cycles(graph)
    diagnostics = located(graded(problems, config.severity), shown(src))
    if not passes(diagnostics, strict=config.strict):
        return Report(False, diagnostics)

    folder = os.fspath(out)
    present = survey.folders(folder)
    stale = survey.stale(folder, present, graph.entries)
    changes = [
        Change(
            atom_id,
            (*files[atom_id], graph_yaml(atom_id, edges, graph.incoming[atom_id]).encode()),
            atom_id not in present,
        )
        for atom_id, edges in graph.edges.items()
    ]
    writer = Writer(folder)
    with writer.open(changes):
        written = sum(bool(count) for _, _, count in writer.write_atoms(changes))
        writer.finish(index_xml(graph, compiler.tokenizer.name, config.aims, config.ceilings).encode(), stale)
    tokens = {level: token_totals([entry.tokens[at] for entry in entries]) for at, level in enumerate(LEVELS)}
    return Report(True, diagnostics, len(entries), written, len(stale), tokens)
