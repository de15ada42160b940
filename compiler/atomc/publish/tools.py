"""What the MCP server's tools do. Their docstrings are what an agent reads."""

from itertools import islice
from pathlib import Path
from typing import Any, Literal

from atomc.language.entry import LEVELS
from atomc.language.layout import CHUNKS
from atomc.language.links import ROLES
from atomc.retrieval.catalogue import Catalogue
from atomc.retrieval.corpus import Corpus
from atomc.retrieval.filters import labels
from atomc.retrieval.rank.search import Wanted

Level = Literal["summary", "core", "full"]
_MOST = 100


class Tools(Corpus):
    """Each `tool_NAME` is the tool NAME. One that cannot answer raises `AtomcError` or `ValueError`."""

    def tool_context(self, task: str, budget: int = 1500, when: list[str] | None = None) -> str:
        """Get this team's knowledge for a task, as Markdown of at most `budget` tokens. Call this first.

        Say what you are about to do in a sentence, with its specific terms. Each atom comes with all that it requires.
        `when` lists conditions that hold, as KEY:VALUE. Use `read` for more of an atom that came at summary or core.
        """
        made = self.context(task, budget, when=when or ())
        if made.text or not made.omitted:
            return made.text or "No atom is about this task."
        return "Nothing could be given. " + " ".join(f"{it.id}: {it.reason}." for it in made.omitted[:3])

    def tool_search(self, query: str, limit: int = 10, kind: str = "", domain: str = "", tag: str = "") -> str:
        """List the atoms that match some words, best first: each one's id, kind, size in full and one-line claim."""
        with self._current() as catalogue:
            hits = self.search(query, min(limit, _MOST), kind=kind or (), domain=domain or (), tag=tag or ())
            return "\n".join(_line(catalogue, hit.id) for hit in hits) or "No atom matches."

    def tool_read(self, id: str, level: Level = "core") -> str:
        """Read one atom by its id: `summary` is a line, `core` the essentials, and `full` everything."""
        return self.show(id, level)

    def tool_edges(self, id: str) -> str:
        """List what an atom links to (such as `requires` or `conflicts`) and what links to it, with their claims."""
        with self._current() as catalogue:
            card = catalogue.card(catalogue.named(id))
            lines = [f"{verb} -> {_line(catalogue, target)}" for verb, target in card.all_links()]
            lines += [f"{verb} <- {_line(catalogue, source)}" for verb, source in catalogue.folder.incoming(card.id)]
            more = [f"and {len(lines) - _MOST} more"] * (len(lines) > _MOST)
            return "\n".join(lines[:_MOST] + more) or "It has no edges."

    def tool_prime_query(
        self,
        scope: Literal["atoms", "related", "show"] = "atoms",
        query: str = "",
        id: str = "",
        level: Level = "core",
        kind: str = "",
        limit: int = 10,
    ) -> dict[str, Any]:
        """For clients of the Skill Wiki server; others should use the other tools. Gives paths, not content.

        `atoms` searches for `query`, `related` follows the edges of `id`, and `show` gives `id` itself.
        """
        if not 1 <= limit <= _MOST or (scope != "atoms" and not id):
            raise ValueError(f"`limit` must be 1 to {_MOST}, and the scopes `related` and `show` need an `id`")
        with self._current() as catalogue:
            if scope == "show":
                found = [("", catalogue.named(id))]
            elif scope == "related":
                links = catalogue.card(catalogue.named(id)).links
                found = [(f"[{verb}] ", it) for verb, it in links if verb not in ROLES and it in catalogue]
            elif query.strip():
                found = [("", hit.id) for hit in catalogue.search(query, Wanted(limit, labels=labels(kind=kind or ())))]
            else:
                found = [("", atom_id) for atom_id, claim in catalogue.listing.claims.items() if claim]
            results = (
                {
                    "id": card.id,
                    "kind": card.kind,
                    "description": prefix + card.line,
                    "tokens": card.tokens[LEVELS.index(level)],
                    "level": level,
                    "path": str(Path(catalogue.folder.path, card.id, CHUNKS, f"{level}.md").absolute()),
                }
                for prefix, atom_id in found
                if kind in ("", (card := catalogue.card(atom_id)).kind)
            )
            return {"results": list(islice(results, limit)), "total_index_tokens": catalogue.listing.total_tokens}

    def claims(self) -> dict[str, str]:
        with self._current() as catalogue:
            return catalogue.listing.lines()


def _line(catalogue: Catalogue, atom_id: str) -> str:
    if atom_id not in catalogue:
        return f"{atom_id} (not in the corpus)"
    card = catalogue.card(atom_id)
    return f"{atom_id} ({card.kind}, {card.tokens[2]} tokens): {card.line}"
