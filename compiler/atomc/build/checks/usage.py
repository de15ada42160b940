"""Whether what an atom points at is there, is current, and is of a kind that makes sense."""

from collections.abc import Collection, Iterable, Iterator
from functools import cache

from atomc.build.checks.facts import BARE, QUOTED
from atomc.language.entry import TO_AVOID, AtomEntry, Link
from atomc.language.graph import Graph
from atomc.language.links import MUST_AVOID, SUPERSEDED_BY
from atomc.support.diagnostics import Diagnostic, Related, diagnose
from atomc.support.spelling import IdSpeller, did_you_mean

# Real corpora link nearly any kind to any other, so only what cannot be meant is listed.
_WARNINGS = set(TO_AVOID)
_INERT = {"term", "value", "category", "taxonomy", "persona", "voice", "provocation", "scope", "collection", "template"}
_UNSUITABLE_TARGETS = {
    "validates-with": (_INERT | _WARNINGS, "cannot test anything", "point at a check, a rule or a metric"),
    "requires": (_WARNINGS, "is something to avoid", "use `see-also`, or `must-avoid` in a contract"),
    "compatible": (_WARNINGS, "is something to avoid", "use `conflicts`"),
    "supplies-to": ({"source"}, "is a work to cite", "use `derived-from`"),
}
#: `extends` and `specializes` stay within one of these.
_FAMILIES = (
    {"rule", "constraint", "principle", "check", "pattern", "tradeoff", "fact", "method"},
    {"method", "step", "transform", "tool", "check", "pattern", "template"},
    {"term", "category", "taxonomy", "type", "value", "metric", "fact", "scope", "collection"},
    {"example", "pattern", "template"},
    {"persona", "voice"},
    _WARNINGS,
)
#: Links that may rightly lead to a deprecated atom.
_HISTORICAL = ("derived-from", "conflicts", "contradicts", MUST_AVOID)


def check_mentions(
    graph: Graph, mentions: Iterable[tuple[AtomEntry, list[Link]]], unparsed: Collection[str]
) -> Iterator[Diagnostic]:
    """References outside edges. In quotes, one to a scope that the corpus lacks may be an npm package."""
    scopes = {atom_id.partition("/")[0] for atom_id in graph.entries}
    names = {name for atom_id in graph.entries if "-" in (name := atom_id.partition("/")[2])}
    speller = cache(lambda: IdSpeller(graph.entries))
    for entry, found in mentions:
        for link in found:
            scope, _, name = link.target.partition("/")
            if link.target in graph.entries:
                if link.verb in (BARE, QUOTED):
                    yield from _deprecated(graph, entry, link, graph.entries[link.target])
            elif link.target not in unparsed and (link.verb == BARE or scope in scopes or name in names):
                message, hint = f"no atom has the id `{link.target}`", did_you_mean(speller().suggest(link.target))
                yield diagnose("unknown-reference", message, entry.place_of(link), atom=entry.id, hint=hint)


def check_links(graph: Graph, built_in: Collection[str]) -> Iterator[Diagnostic]:
    """Nothing is known of what suits a custom kind, so only edges between `built_in` kinds are judged."""
    for entry in graph.entries.values():
        for link in entry.links:
            if target := graph.entries.get(graph.target(entry, link)):
                yield from _deprecated(graph, entry, link, target)
                if entry.kind in built_in and target.kind in built_in and (fault := _unsuitable(entry, link, target)):
                    yield diagnose("unsuitable-edge", fault[0], entry.place_of(link), atom=entry.id, hint=fault[1])


def _unsuitable(entry: AtomEntry, link: Link, target: AtomEntry) -> tuple[str, str] | None:
    kinds = {entry.kind, target.kind}
    if link.verb in ("extends", "specializes") and len(kinds) > 1 and not any(kinds <= it for it in _FAMILIES):
        return (
            f"this {entry.kind} {link.verb} the {target.kind} `{target.id}`, a thing of another sort",
            "use `related`",
        )
    unsuitable, why, hint = _UNSUITABLE_TARGETS.get(link.verb, ((), "", ""))
    if target.kind in unsuitable and entry.kind not in _WARNINGS:
        return f"`{link.verb}` leads to the {target.kind} `{target.id}`, which {why}", hint
    return None


def _deprecated(graph: Graph, entry: AtomEntry, link: Link, target: AtomEntry) -> Iterator[Diagnostic]:
    if target.deprecated_at is None or link.verb in _HISTORICAL:
        return
    successor = graph.successor(target)
    successor = None if successor == target.id else successor
    if successor != entry.id and (entry.deprecated_at is None or link.verb == SUPERSEDED_BY):
        yield diagnose(
            "deprecated-reference",
            f"`{target.id}` is deprecated",
            entry.place_of(link),
            atom=entry.id,
            hint=f"use `{successor}`" if successor else "it has no successor, so remove the reference",
            related=[Related(target.place, "it is declared here")],
        )
