"""Requirements that cannot all be met: an atom that brings in two which exclude each other."""

from collections import deque
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from atomc.language.entry import Link
from atomc.language.graph import Graph, components
from atomc.language.links import CONDITIONAL, EXCLUDING, REQUIRING
from atomc.support.diagnostics import Diagnostic, Related, diagnose

#: Each atom's `Facts.cases`.
_Cases = Mapping[str, list[set[tuple[int, int]]]]

_MOST_AN_ATOM = 3
#: A path is sought among this many atoms, and shown with a gap if it is longer.
_MOST_VISITED = 60
_MOST_SHOWN = 6
_SAYS = {"conflicts": "conflicts with", "must-avoid": "must avoid", "contradicts": "contradicts"}


class _Clash(NamedTuple):
    source: str
    link: Link
    target: str


class _Reach(NamedTuple):
    """The clashes whose source, and whose target, an atom brings in: one bit each."""

    sources: int = 0
    targets: int = 0

    def union(self, other: "_Reach") -> "_Reach":
        return _Reach(self.sources | other.sources, self.targets | other.targets)

    @property
    def both(self) -> int:
        return self.sources & self.targets


def check_closures(graph: Graph, cases: _Cases) -> Iterator[Diagnostic]:
    return _Closures(graph).diagnostics(cases)


class _Closures:
    """A clash is reported at the atom where its two sides first meet, and not again at those that require it."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._needs = {atom_id: self._links(atom_id, *REQUIRING) for atom_id in graph.entries}
        distinct: dict[tuple[frozenset[str], bool], _Clash] = {}
        for atom_id in graph.entries:
            for target, link in self._links(atom_id, *EXCLUDING, "contradicts").items():
                if target != atom_id:
                    key = frozenset((atom_id, target)), link.verb in EXCLUDING
                    distinct.setdefault(key, _Clash(atom_id, link, target))
        self._clashes = list(distinct.values())
        self._reach = dict.fromkeys(graph.entries, _Reach())
        for bit, (source, _, target) in enumerate(self._clashes):
            self._reach[source] = self._reach[source].union(_Reach(sources=1 << bit))
            self._reach[target] = self._reach[target].union(_Reach(targets=1 << bit))

    def _links(self, atom_id: str, *verbs: str) -> dict[str, Link]:
        found = self._graph.targets(self._graph.entries[atom_id], *verbs)
        return {target: link for link, target in reversed(list(found)) if target in self._graph.entries}

    def diagnostics(self, cases: _Cases) -> Iterator[Diagnostic]:
        if not self._clashes:
            return
        for knot in components({atom_id: list(needs) for atom_id, needs in self._needs.items()}):
            whole, reported = _Reach(), 0
            for member in knot:
                whole = whole.union(self._reach[member])
                for needed in self._needs[member]:
                    whole, reported = whole.union(self._reach[needed]), reported | self._reach[needed].both
            self._reach.update(dict.fromkeys(knot, whole))
            yield from self._report(min(knot), whole.both & ~reported, self._needs[min(knot)])
        for atom_id, own in self._reach.items():
            for case in cases[atom_id]:
                found = self._graph.targets(self._graph.entries[atom_id], CONDITIONAL)
                steps = {target: link for link, target in found if link[2:4] in case and target in self._reach}
                whole, reported = own, own.both
                for target in steps:
                    whole, reported = whole.union(self._reach[target]), reported | self._reach[target].both
                yield from self._report(atom_id, whole.both & ~reported, steps | self._needs[atom_id])

    def _report(self, root: str, bits: int, first_steps: dict[str, Link]) -> Iterator[Diagnostic]:
        for _ in range(min(bits.bit_count(), _MOST_AN_ATOM)):
            bit = (bits & -bits).bit_length() - 1
            bits &= bits - 1
            source, link, target = self._clashes[bit]
            paths = [self._path(root, first_steps, end, side, bit) for side, end in enumerate((source, target))]
            step = first_steps.get(max(paths, key=len)[1])
            entry, says = self._graph.entries[root], _SAYS[link.verb]
            shown = " and ".join(" -> ".join(path) for path in paths if len(path) > 1)
            yield diagnose(
                "conflicting-requirements" if link.verb in EXCLUDING else "contradicting-requirements",
                f"`{source}` {says} `{target}`, yet they come together: {shown}",
                entry.place_of(step) if step else entry.place,
                atom=root,
                hint="drop one of the requirements, or make it `related`",
                related=[Related(self._graph.entries[source].place_of(link), "the clash is declared here")],
            )

    def _path(self, root: str, first_steps: dict[str, Link], end: str, side: int, bit: int) -> list[str]:
        paths, queue = {root: [root]}, deque([root])
        while queue and end not in paths and len(paths) < _MOST_VISITED:
            node = queue.popleft()
            for needed in first_steps if node == root else self._needs[node]:
                if needed not in paths and self._reach[needed][side] >> bit & 1:
                    paths[needed] = [*paths[node], needed]
                    queue.append(needed)
        path = paths.get(end)
        if path and len(path) <= _MOST_SHOWN:
            return path
        return [*(path or next(reversed(paths.values())))[: _MOST_SHOWN - 2], "…", end]
