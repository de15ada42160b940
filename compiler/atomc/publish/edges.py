"""The links between some atoms, both ways."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from atomc.retrieval.compiled import Card


class Edge(NamedTuple):
    source: str
    verb: str
    target: str


class Edges:
    """Contracts and succession count as edges here. A target need not be one of the atoms."""

    def __init__(self, cards: Iterable[Card], verbs: Iterable[str] = ()) -> None:
        self.cards = {card.id: card for card in cards}
        self.outgoing: dict[str, list[Edge]] = defaultdict(list)
        self.incoming: dict[str, list[Edge]] = defaultdict(list)
        self.verbs = set(verbs)
        for card in self.cards.values():
            for verb, target in card.all_links():
                if not self.verbs or verb in self.verbs:
                    self.outgoing[card.id].append(edge := Edge(card.id, verb, target))
                    self.incoming[target].append(edge)

    def all_verbs(self) -> set[str]:
        """Return the verbs that the atoms use, including those that were filtered out."""
        return {verb for card in self.cards.values() for verb, _ in card.all_links()}
