"""Choosing the atoms for a task, and the level of each, so that they fit a budget and keep their rules."""

from collections.abc import Callable, Collection, Iterable
from typing import Any, NamedTuple

from atomc.language.entry import LEVELS
from atomc.language.links import EXCLUDING, MUST_AVOID, REQUIRING, ROLES
from atomc.retrieval.catalogue import Catalogue
from atomc.retrieval.compiled import Card
from atomc.retrieval.rank.relevance import direct_hits

#: Only the neighbours of this many hits are brought, and only this many of each.
_WITH_NEIGHBOURS = 3
_MOST_NEIGHBOURS = 5


class Chosen(NamedTuple):
    id: str
    level: str
    reason: str


class Omitted(NamedTuple):
    id: str
    reason: str


class Context(NamedTuple):
    """Markdown for an agent. `tokens` is the exact count of `text`."""

    text: str
    tokens: int
    atoms: list[Chosen]
    omitted: list[Omitted]

    def as_json(self) -> dict[str, Any]:
        lists = {"atoms": [it._asdict() for it in self.atoms], "omitted": [it._asdict() for it in self.omitted]}
        return {"text": self.text, "tokens": self.tokens, **lists}


class _LeftOutError(Exception):
    """Its text is the reason."""


def context(catalogue: Catalogue, task: str, budget: int, when: Iterable[str], labels: list[list[str]]) -> Context:
    hits = direct_hits(catalogue.store(), task.encode(errors="replace").decode(), labels)
    count, room = catalogue.tokenizer.count, budget
    while True:
        packing = _Packing(catalogue, room, {_condition(it) for it in when}, count)
        packing.fill([atom_id for atom_id in hits if atom_id in catalogue])
        text = "\n".join(packing.piece(it.id, it.level) for it in packing.chosen.values())
        # The pieces were counted apart. No tokenizer is known to make more of them together, but none promises that.
        if (tokens := count(text)) <= budget:
            return Context(text, tokens, list(packing.chosen.values()), packing.omitted())
        room -= tokens - budget


def _condition(text: str) -> str:
    return ":".join(part.strip() for part in text.casefold().replace("=", ":", ":" not in text).split(":", 1))


class _Packing:
    def __init__(self, catalogue: Catalogue, budget: int, when: Collection[str], count: Callable[[str], int]) -> None:
        self._catalogue = catalogue
        self._when = when
        self._count = count
        #: Each piece is charged for a blank line, which the last does not have.
        self._left = budget + 1
        self._pieces: dict[tuple[str, str], tuple[str, int]] = {}
        self._refused: dict[str, str] = {}
        #: The atoms that a chosen one excludes, each with that one and the verb.
        self._excluded: dict[str, tuple[str, str]] = {}
        self.chosen: dict[str, Chosen] = {}

    def fill(self, hits: list[str]) -> None:
        """Hits come first, each with all that it needs. Then they grow, and what room is left goes to neighbours."""
        half, direct = self._left // 2, list[str]()
        for hit in hits:
            if atom_id := self._admit(hit, "matches the task", ("core", "summary")):
                direct.append(atom_id)
                # A passage's core is only its opening, not its gist.
                is_passage = self._catalogue.card(atom_id).kind == "passage"
                if is_passage or (len(direct) == 1 and self._cost(atom_id, "full") <= half):
                    self._raise(atom_id, "full")
        for atom_id in [*self.chosen]:
            self._raise(atom_id, "core")
        for atom_id in direct[:1]:
            self._raise(atom_id, "full")
        for atom_id in direct[:_WITH_NEIGHBOURS]:
            links = self._catalogue.card(atom_id).links
            edges = [(verb, it) for verb, it in links if verb not in (*ROLES, *EXCLUDING) and it in self._catalogue]
            for verb, target in [edge for edge in edges if edge[1] not in self.chosen][:_MOST_NEIGHBOURS]:
                self._admit(target, f"linked from {atom_id} ({verb})", ("summary",))
        for atom_id in direct:
            self._raise(atom_id, "full")

    def omitted(self) -> list[Omitted]:
        return [Omitted(*pair) for pair in self._refused.items() if pair[0] not in self.chosen]

    def piece(self, atom_id: str, level: str) -> str:
        return self._measured(atom_id, level)[0]

    def _cost(self, atom_id: str, level: str) -> int:
        return self._measured(atom_id, level)[1]

    def _measured(self, atom_id: str, level: str) -> tuple[str, int]:
        if (atom_id, level) not in self._pieces:
            text = self._catalogue.folder.text(atom_id, level).rstrip("\n") + "\n"
            text += "" if level == "full" and f"`{atom_id}`" in text else f"\n`{atom_id}` ({level})\n"
            for other in self._catalogue.card(atom_id).targets("contradicts"):
                text += f"\n**Disputed:** this contradicts `{other}`.\n" if other in self._catalogue else ""
            self._pieces[atom_id, level] = text, self._count(text) + 1
        return self._pieces[atom_id, level]

    def _raise(self, atom_id: str, level: str) -> None:
        now, step = self.chosen[atom_id], LEVELS.index(level)
        room = self._left + self._cost(atom_id, now.level)
        # The recorded count spares reading and counting a text that cannot fit.
        is_possible = step > LEVELS.index(now.level) and self._catalogue.card(atom_id).tokens[step] <= room
        if is_possible and self._cost(atom_id, level) <= room:
            self.chosen[atom_id], self._left = now._replace(level=level), room - self._cost(atom_id, level)

    def _admit(self, wanted: str, reason: str, levels: tuple[str, ...]) -> str | None:
        """Add an atom, at the first of the levels that fits, with all that it needs. Returns it, or its successor."""
        atom_id = self._current(wanted)
        reason += "" if atom_id == wanted else f", in place of the deprecated {wanted}"
        try:
            if self._catalogue.card(atom_id).is_deprecated:
                raise _LeftOutError("it is deprecated, and has no successor here")
            if atom_id in self.chosen:
                self._raise(atom_id, levels[0])
                return atom_id
            bundle, missing = self._bundle(atom_id, reason)
            excluded = self._exclusions(bundle)
            others = sum(self._cost(member, "summary") for member in bundle if member != atom_id)
            level = next((level for level in levels if others + self._cost(atom_id, level) <= self._left), None)
            if not level:
                raise _LeftOutError("it does not fit the budget" + ", with what it requires" * bool(others))
        except _LeftOutError as why:
            self._refused.setdefault(atom_id, str(why))
            return None
        self.chosen |= {
            member: Chosen(member, level if member == atom_id else "summary", why) for member, why in bundle.items()
        }
        self._left -= others + self._cost(atom_id, level)
        self._excluded |= excluded
        self._refused |= missing
        return atom_id

    def _current(self, atom_id: str) -> str:
        """The last of an atom's successors that the corpus has."""
        seen = [atom_id]
        while (successor := self._catalogue.card(seen[-1]).successor) in self._catalogue and successor not in seen:
            seen.append(successor)
        if seen[-1] == atom_id or self._catalogue.card(seen[-1]).successor in seen:
            return atom_id
        self._refused.setdefault(atom_id, f"it is deprecated in favour of {seen[-1]}")
        return seen[-1]

    def _needs(self, card: Card) -> Iterable[tuple[str, str]]:
        yield from ((target, f"required by {card.id}") for target in card.targets(*REQUIRING))
        for conditions, targets in card.cases:
            if met := next((it for it in conditions if _condition(it) in self._when), None):
                yield from ((target, f"required by {card.id} when {met}") for target in targets)

    def _bundle(self, atom_id: str, reason: str) -> tuple[dict[str, str], dict[str, str]]:
        """An atom and the new ones that must come with it, each with the reason; and those that do not exist."""
        bundle, missing, pending, least = {atom_id: reason}, {}, [atom_id], 0
        for member in pending:
            card = self._catalogue.card(member)
            # A chain may be thousands long, so the walk ends as soon as it is hopeless.
            if (least := least + min(card.tokens)) > self._left:
                raise _LeftOutError("it does not fit the budget" + ", with what it requires" * (member != atom_id))
            for target, why in self._needs(card):
                if target not in self._catalogue:
                    missing[target] = f"it is {why}, but is not in the corpus"
                elif (needed := self._current(target)) not in bundle and needed not in self.chosen:
                    bundle[needed] = why + ("" if needed == target else f", in place of the deprecated {target}")
                    pending.append(needed)
        return bundle, missing

    def _exclusions(self, bundle: dict[str, str]) -> dict[str, tuple[str, str]]:
        """What a bundle excludes. Raises if that, or what is excluded already, cannot be kept to."""
        own = {
            target: (member, verb)
            for member in bundle
            for verb, target in self._catalogue.card(member).links
            if verb in EXCLUDING and target != member
        }
        clashes = [(it, own[it]) for it in own if it in bundle or it in self.chosen]
        for target, (source, verb) in clashes + [(it, self._excluded[it]) for it in bundle if it in self._excluded]:
            needs = "" if next(iter(bundle)) in (source, target) else "it requires what cannot come: "
            raise _LeftOutError(f"{needs}{source} {'must avoid' if verb == MUST_AVOID else 'conflicts with'} {target}")
        return own
