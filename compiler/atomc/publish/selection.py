"""The atoms that an export is made of."""

import hashlib
import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from urllib.parse import quote

from atomc.language.layout import CHUNKS
from atomc.retrieval.catalogue import Catalogue
from atomc.retrieval.compiled import Card
from atomc.support.files.disk import relative_path
from atomc.support.text.prose import slug

_LONGEST_NAME = 64
_SCOPES = 3


class Selection:
    """The active atoms that have one label of each group, by domain. All is sorted."""

    def __init__(self, catalogue: Catalogue, wanted: list[list[str]]) -> None:
        self.catalogue = catalogue
        cards = catalogue.cards()
        self.cards = [it for it in cards if not it.is_deprecated and all(it.labels() & {*group} for group in wanted)]
        domains: dict[str, list[Card]] = defaultdict(list)
        for card in self.cards:
            domains[card.cluster].append(card)
        self.domains = dict(sorted(domains.items()))

    def page(self, card: Card) -> str:
        """An atom in full, with any licence credit, which must travel with it."""
        credit = "".join(f"\n{line}\n" for line in card.attribution.split("\n") if line)
        return self.catalogue.folder.text(card.id, "full").rstrip("\n") + "\n" + credit

    def path_from(self, folder: Path, card: Card | None = None) -> str:
        below = self.catalogue.folder.path / card.id / CHUNKS / "full.md" if card else self.catalogue.folder.path
        return relative_path(below, folder)

    def url_from(self, folder: Path, card: Card) -> str:
        return quote(os.fsencode(self.path_from(folder, card)), safe="/@")


def title_of(cards: Iterable[Card]) -> str:
    """A name for some atoms together: their first few scopes."""
    scopes = sorted({card.id[1:].partition("/")[0] for card in cards})
    return ", ".join(scopes[:_SCOPES]) + " and others" * (len(scopes) > _SCOPES) or "Atoms"


def topics(cards: Iterable[Card], besides: str) -> list[str]:
    """What some atoms are about: their tags, the commonest first, and then their names."""
    cards = list(cards)
    tags = Counter(tag for card in cards for tag in card.tags if tag not in (besides, card.kind))
    return list(
        dict.fromkeys([*(tag for tag, _ in tags.most_common()), *(slug(it.name).replace("-", " ") for it in cards)])
    )


def file_names(wishes: Mapping[str, str]) -> dict[str, str]:
    """For each key, a distinct name of at most 64 of `a-z0-9-` that is like its wish."""

    def plain(text: str) -> str:
        letters = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
        return "-".join(re.findall("[a-z0-9]+", letters.lower()))

    names = {key: plain(wish) for key, wish in wishes.items()}
    taken = Counter(names.values())
    return {
        key: name
        if name
        and taken[name] == 1
        and len(name) <= _LONGEST_NAME
        and not re.fullmatch(r"con|prn|aux|nul|(com|lpt)\d", name)
        else f"{name[: _LONGEST_NAME - 9].rstrip('-') or 'atoms'}-{hashlib.sha256(key.encode()).hexdigest()[:8]}"
        for key, name in names.items()
    }


def atom_names(cards: Iterable[Card]) -> dict[str, str]:
    """Names of files by id. The scope is left out where that causes no clash."""
    ids = [card.id for card in cards]
    tails = Counter(atom_id.partition("/")[2] for atom_id in ids)
    return file_names({it: it.partition("/")[2] if tails[it.partition("/")[2]] == 1 else it for it in ids})
