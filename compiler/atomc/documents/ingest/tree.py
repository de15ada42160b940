"""Sections over passages, level by level up to one node."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import NamedTuple

from atomc.documents.ingest import extract
from atomc.documents.ingest.grouping import even_sizes, in_sizes, stable_groups
from atomc.documents.ingest.history import History
from atomc.documents.ingest.node import Ids, Node, short_hash
from atomc.documents.ingest.questions import Model
from atomc.support.config import Config

#: In tokens: what a summary's file needs besides the claim, and how much of that is the name.
_FRAME_TOKENS = 5
_NAME_TOKENS = 11
#: With a model, this many times the group size are offered to it at once.
_OFFERED = 3


class Branch(NamedTuple):
    """A part of the tree whose shape is known, and that is made when its turn in the document comes."""

    #: The id of its first leaf, which stands for it when groups are chosen.
    first: str
    #: Its heading, if it has one of its own.
    title: str
    make: Callable[[], Node]
    #: The nearest headings inside it.
    inner: tuple[str, ...] = ()
    #: Whether its start could move with an edit before it. Groups start at the others, where they can.
    may_move: bool = False


class Builder:
    """Makes the sections of one document, or those above all documents."""

    def __init__(self, config: Config, ids: Ids, source: str, model: Model | None, count: Callable[[str], int]) -> None:
        self._config = config
        self._source = source
        self._count = count
        self.ids = ids
        self.model = model
        self.history = History(config.ingest_context_tokens, count)

    def fits_summary(self, text: str) -> bool:
        room = max(8, self._config.summary_ceiling - _FRAME_TOKENS - _NAME_TOKENS)
        return len(text) <= 20 * room and self._count(text) <= room

    def as_name(self, text: str) -> str:
        return extract.shortened(text, lambda name: len(name) < 200 and self._count(name) <= _NAME_TOKENS)

    def by_headings(self, leaves: Sequence[tuple[tuple[str, ...], Branch]], path: tuple[str, ...] = ()) -> Branch:
        """The branch of the leaves under one heading. Each leaf comes with the path of headings above it."""
        branches: list[Branch] = []
        for below, run in groupby(leaves, lambda leaf: leaf[0][len(path) : len(path) + 1]):
            members = list(run)
            branches += [self.by_headings(members, path + below)] if below else [branch for _, branch in members]
        return self.over(branches, extract.plain(path[-1]) if path else "", path)

    def over(self, branches: Sequence[Branch], title: str, identity: Sequence[str]) -> Branch:
        most, depth = self._config.ingest_group_size * (_OFFERED if self.model else 1), 0
        while len(branches) > max(3, most):
            depth += 1
            marks = [f"{branch.may_move:d}{short_hash(branch.first, str(depth))}" for branch in branches]
            groups = stable_groups(branches, marks, most)
            branches = [self._branch(group, "", title, [group[0].first, str(depth)]) for group in groups]
        if len(branches) == 1:
            return branches[0]._replace(title=title or branches[0].title)
        return self._branch(branches, title, title, identity)

    def _branch(self, branches: Sequence[Branch], title: str, under: str, identity: Sequence[str]) -> Branch:
        titles = list(dict.fromkeys(name for it in branches for name in ([it.title] if it.title else it.inner)))

        def make() -> Node:
            pending = self._grouped([branch.make() for branch in branches], under)
            # A heading's own opening text says what it is about better than a list of its parts.
            has_opening = bool(title) and not (branches[0].title or branches[0].inner) and bool(titles)
            return self._section(pending, self.ids.new("section", under, *identity), title, under, titles, has_opening)

        return Branch(branches[0].first, title, make, tuple(titles), branches[0].may_move)

    def _grouped(self, pending: list[Node], under: str) -> list[Node]:
        """While the pending summaries are past a threshold, the model groups them."""
        size = self._config.ingest_group_size
        while self.model and len(pending) > 3:
            if len(pending) <= size and self._count(extract.overview(pending)) <= self._config.ingest_group_tokens:
                break
            sizes = self.model.groups(pending, self.history.text()) or even_sizes(len(pending), size)
            if len(sizes) == 1:
                break
            pending = [
                self._section(group, self.ids.new("section", under, group[0].id, "group"), "", under, [], False)
                for group in in_sizes(pending, sizes)
            ]
        return pending

    def _section(
        self, children: Sequence[Node], atom_id: str, title: str, under: str, titles: list[str], has_opening: bool
    ) -> Node:
        node = Node(
            atom_id, children=list(children), level=1 + max(child.level for child in children), source=self._source
        )
        if self.model and (written := self.model.section(children, self.history.text())):
            node.name, node.summary, node.context = title or written["name"], written["summary"], written["context"]
            node.written_by = dict.fromkeys(["name", "summary", "context"][bool(title) :], self.model.name)
        else:
            node.context = extract.overview(children)
            terms = extract.key_terms(node.context, under).capitalize()
            node.name = title or (f"{titles[0]} to {titles[-1]}" if titles[1:] else terms or under or children[0].name)
            node.summary = extract.section_summary(children, under, titles, self.fits_summary)
            node.summary = children[0].summary if has_opening else node.summary
            # A model's words stay marked as such where they are quoted.
            models = [model for child in children for key, model in child.written_by.items() if key != "rewrite"]
            node.written_by = dict.fromkeys(("summary", "context"), models[0]) if models else {}
        node.name = self.as_name(node.name)
        self.history.add(node)
        return node
