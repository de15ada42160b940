"""Suggestions for misspelt names."""

from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable

#: Up to this many ids, all are compared. Past it, only those that sort near the misspelling.
_COMPARE_ALL = 500
_WINDOW = 24


def nearest(word: str, choices: Iterable[str], most_edits: int | None = None) -> str | None:
    """The choice fewest edits from `word`, ignoring case; by default at most one edit in three characters."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    limit = max(1, min(len(word) // 3, 8)) if most_edits is None else most_edits
    found = process.extractOne(word, sorted(choices), scorer=OSA.distance, processor=str.lower, score_cutoff=limit)
    return found[0] if found else None


def did_you_mean(suggestion: str | None) -> str | None:
    return f"did you mean `{suggestion}`?" if suggestion else None


def _name_first(atom_id: str) -> str:
    scope, _, name = atom_id.lower().rpartition("/")
    return f"{name}/{scope}"


def _name_backwards(atom_id: str) -> str:
    scope, _, name = atom_id.lower().rpartition("/")
    return f"{scope}/{name[::-1]}"


class IdSpeller:
    """Finds the id that was meant in time that does not grow with the corpus.

    A slip is in the scope, early in the name or late in it. One of three sort orders puts the
    untouched part first, and so puts the right id next to the wrong one.
    """

    _ORDERS: tuple[Callable[[str], str], ...] = (str.lower, _name_first, _name_backwards)

    def __init__(self, ids: Collection[str]) -> None:
        self._orders = [(key, sorted(ids, key=key)) for key in self._ORDERS]
        self._window = len(ids) if len(ids) <= _COMPARE_ALL else _WINDOW

    def suggest(self, target: str) -> str | None:
        """The nearest id to a reference or a slug, if one is near enough."""
        name = target.rpartition("/")[2]
        near: set[str] = set()
        for key, ids in self._orders:
            at = bisect_left(ids, key(target), key=key)
            near.update(ids[max(0, at - self._window) : at + self._window])
        names = {atom_id.partition("/")[2]: atom_id for atom_id in sorted(near, reverse=True)}
        # The limit follows the name alone: a long shared scope must not make unlike names look close.
        whole = nearest(target, near, max(1, min(len(name) // 4, 8)))
        return whole or names.get(nearest(name, names, min(len(name) // 5, 4)) or "")
