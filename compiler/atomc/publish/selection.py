"""Selecting the atoms to export, and naming their files."""

import hashlib
import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from urllib.parse import quote

from atomc.language.layout import CHUNKS
from atomc.retrieval.card import Card
from atomc.retrieval.catalogue import Catalogue
from atomc.support.files.disk import relative_path
from atomc.support.text.prose import slug

_LONGEST_NAME = 64
_SCOPES_IN_TITLE = 3
_RESERVED_ON_WINDOWS = re.compile(r"con|prn|aux|nul|(com|lpt)\d")


class Selection:
    """Holds the active atoms that have a label from each group in `wanted`, sorted and grouped by domain."""

    def __init__(self, catalogue: Catalogue, wanted: list[list[str]]) -> None:
        self.catalogue = catalogue
        cards = [it for it in catalogue.cards() if not it.is_folder]
        self.cards = [it for it in cards if not it.is_deprecated and all(it.labels() & {*group} for group in wanted)]
        domains: dict[str, list[Card]] = defaultdict(list)
        for card in self.cards:
            domains[card.cluster].append(card)
        self.domains = dict(sorted(domains.items()))

    def page(self, card: Card) -> str:
        """Return an atom's full text, followed by any attribution that its licence may require."""
        credit = "".join(f"\n{line}\n" for line in card.attribution.split("\n") if line)
        return self.catalogue.folder.text(card.id, "full").rstrip("\n") + "\n" + credit

    def path_from(self, folder: Path, card: Card | None = None) -> str:
        """Return the path from `folder` to an atom's full.md, or without `card` to the compiled folder."""
        target = self.catalogue.folder.path / card.id / CHUNKS / "full.md" if card else self.catalogue.folder.path
        return relative_path(target, folder)

    def url_from(self, folder: Path, card: Card) -> str:
        return quote(os.fsencode(self.path_from(folder, card)), safe="/@")


def title_of(cards: Iterable[Card]) -> str:
    """Return a title for a set of atoms, made of their first few scopes."""
    scopes = sorted({card.id[1:].partition("/")[0] for card in cards})
    title = ", ".join(scopes[:_SCOPES_IN_TITLE]) or "Atoms"
    return f"{title} and others" if len(scopes) > _SCOPES_IN_TITLE else title


def topics(cards: Iterable[Card], domain: str) -> list[str]:
    """List what a domain's atoms are about: their tags, the commonest first, and then their names."""
    cards = list(cards)
    tags = Counter(tag for card in cards for tag in card.tags if tag not in (domain, card.kind))
    return list(
        dict.fromkeys([*(tag for tag, _ in tags.most_common()), *(slug(it.name).replace("-", " ") for it in cards)])
    )


def file_names(preferred: Mapping[str, str]) -> dict[str, str]:
    """Turn each key's preferred name into a unique file name of at most 64 characters from `a-z0-9-`."""

    def ascii_slug(text: str) -> str:
        letters = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
        return "-".join(re.findall("[a-z0-9]+", letters.lower()))

    names = {key: ascii_slug(name) for key, name in preferred.items()}
    taken = Counter(names.values())
    for key, name in names.items():
        if not name or taken[name] > 1 or len(name) > _LONGEST_NAME or _RESERVED_ON_WINDOWS.fullmatch(name):
            suffix = hashlib.sha256(key.encode()).hexdigest()[:8]
            names[key] = f"{name[: _LONGEST_NAME - 9].rstrip('-') or 'atoms'}-{suffix}"
    return names


def atom_names(cards: Iterable[Card]) -> dict[str, str]:
    """Return a file name for each atom's id. The scope is left out where that causes no clash."""
    ids = [card.id for card in cards]
    tails = Counter(atom_id.partition("/")[2] for atom_id in ids)
    return file_names({it: it.partition("/")[2] if tails[it.partition("/")[2]] == 1 else it for it in ids})
