"""What changed between two states of a corpus, and whether that breaks its users."""

import contextlib
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from atomc.authoring.revision import earlier_sources
from atomc.build.check import inspected
from atomc.build.checks.facts import Facts
from atomc.build.checks.quality import version_numbers
from atomc.build.compilation import Compilation
from atomc.build.report import make_report, prefix_paths
from atomc.build.sources import scan
from atomc.language.entry import LEVELS, AtomEntry
from atomc.language.links import CONDITIONAL, REQUIRING
from atomc.support.codes import FATAL
from atomc.support.config import Config
from atomc.support.diagnostics import AtomcError, Diagnostic, ParseError, diagnose
from atomc.support.files.encoding import read_bytes
from atomc.support.files.stamps import digest
from atomc.support.progress import Progress
from atomc.support.text.markdown import inline_code

_DEMANDS = (*REQUIRING, CONDITIONAL)


class State(NamedTuple):
    """An atom on one side of the comparison."""

    entry: AtomEntry
    facts: Facts
    #: Its edges, contract and successor, as (verb, id).
    links: set[tuple[str, str]]


class Difference(NamedTuple):
    diff: dict[str, Any]
    #: Why some atoms of the earlier state could not be read.
    unread: tuple[Diagnostic, ...]


def compare(config: Config, src: Path, ref: str, progress: Progress) -> Difference:
    """Both sides are rendered with today's settings, kinds and templates, so that only the sources differ."""
    with tempfile.TemporaryDirectory() as scratch:
        earlier = scan(earlier_sources(ref, config.root, src, Path(scratch)))
        with inspected(config, scan(src), progress) as new:
            if fatal := [found for found in new.diagnostics() if found.code in FATAL]:
                raise AtomcError(*make_report(fatal, config, src).diagnostics)
        same = {name: new.units[name] for name in earlier.stamps if _is_same(earlier.folder / name, name, new)}
        with Compilation(
            config, earlier, [name for name in earlier.stamps if name not in same], progress, inspect=True
        ) as old:
            old.compile(same.copy)
    unread = [found._replace(severity="warning") for found in old.diagnostics() if found.code in FATAL]
    if not earlier.stamps:
        unread.append(
            diagnose("no-sources", f"`{ref}` has no sources, so every atom is new")._replace(severity="warning")
        )
    return Difference(_diff(ref, _states(old), _states(new)), prefix_paths(unread, ref))


def _is_same(path: Path, name: str, new: Compilation) -> bool:
    with contextlib.suppress(ParseError):
        return name in new.units and digest(read_bytes(path, name)) == new.units[name].source
    return False


def _states(corpus: Compilation) -> dict[str, State]:
    return {
        entry.id: State(entry, facts, {(link.verb, corpus.graph.target(entry, link)) for link in entry.links})
        for entry, facts in reversed(corpus.facts())
    }


def _diff(ref: str, old: dict[str, State], new: dict[str, State]) -> dict[str, Any]:
    users: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for atom_id, state in sorted(new.items()):
        # A slug no longer resolves once its atom is gone, so the old links of an unchanged atom count too.
        kept = old[atom_id].links if atom_id in old and old[atom_id].facts.fields == state.facts.fields else set()
        for verb, target in sorted(state.links | kept):
            users[target].append((verb, atom_id))
    found: dict[str, list[dict[str, Any]]] = {"added": [], "removed": [], "changed": []}
    for atom_id in sorted(old.keys() | new.keys()):
        before, after = old.get(atom_id), new.get(atom_id)
        if not (before and after) or _content(before) != _content(after):
            change = "changed" if before and after else "added" if after else "removed"
            found[change].append(_change(before, after, users[atom_id]))
    touched = [change["id"] for change in found["removed"] + found["changed"]]
    totals = [[sum(state.entry.tokens[at] for state in side.values()) for side in (old, new)] for at in range(3)]
    return {
        "ref": ref,
        "breaking": any(change["breaking"] for changes in found.values() for change in changes),
        **found,
        "affected": _affected(touched, users),
        "tokens": {level: {"before": was, "after": now} for level, (was, now) in zip(LEVELS, totals, strict=True)},
    }


def _content(state: State) -> object:
    return state.entry.kind, state.facts.fields


def _change(before: State | None, after: State | None, users: list[tuple[str, str]]) -> dict[str, Any]:
    latest = after or before
    assert latest
    links = [state.links if state else set() for state in (before, after)]
    tokens = [state.entry.tokens if state else (0, 0, 0) for state in (before, after)]
    fields = before.facts.fields.items() ^ after.facts.fields.items() if before and after else set()
    keys = sorted({key for key, _ in fields} - {"version"})
    return {
        "id": latest.entry.id,
        "kind": latest.entry.kind,
        "file": latest.entry.place.file,
        "version": {"before": before and before.facts.version, "after": after and after.facts.version},
        "fields": keys,
        "edges_added": [{"type": verb, "target": target} for verb, target in sorted(links[1] - links[0])],
        "edges_removed": [{"type": verb, "target": target} for verb, target in sorted(links[0] - links[1])],
        "dependents": [{"type": verb, "source": source} for verb, source in users],
        "tokens": {level: now - was for level, was, now in zip(LEVELS, *tokens, strict=True)},
        "breaking": list(_breaks(before, after)) if before else [],
        "notes": list(_notes(before, after)) if before and after else [],
    }


def _breaks(before: State, after: State | None) -> Iterator[str]:
    if after is None:
        yield "the id is removed"
        return
    if before.entry.kind != after.entry.kind:
        yield f"the kind changed from {inline_code(before.entry.kind)} to {inline_code(after.entry.kind)}"
    if version_numbers(after.facts.version)[0] <= version_numbers(before.facts.version)[0]:
        required = {target for verb, target in before.links if verb in REQUIRING}
        for verb, target in sorted(after.links - before.links):
            # A contract may also name, in plain words, things that are no atoms.
            is_atom = verb == "requires" or target.startswith("@")
            if verb in _DEMANDS and is_atom and target not in required:
                yield f"the requirement {inline_code(target)} is new, without a new major version"


def _notes(before: State, after: State) -> Iterator[str]:
    if before.facts.version == after.facts.version:
        yield "changed without a version bump"
    elif version_numbers(after.facts.version) < version_numbers(before.facts.version):
        yield "the version went down"
    if before.entry.deprecated_at is None and after.entry.deprecated_at is not None:
        yield "now deprecated"


def _affected(touched: list[str], users: dict[str, list[tuple[str, str]]]) -> list[str]:
    """The other atoms that bring in a touched one, however indirectly."""
    seen, pending = set(touched), list(touched)
    while pending:
        reached = {source for verb, source in users[pending.pop()] if verb in _DEMANDS} - seen
        seen |= reached
        pending += reached
    return sorted(seen.difference(touched))
