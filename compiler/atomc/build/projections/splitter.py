"""The default splitter. It decides what each level holds; templates decide how that looks."""

import copy
from functools import partial
from itertools import chain

from atomc.build.projections import claim as claims
from atomc.build.projections.claim import Claim
from atomc.build.projections.core import Budget, Filling
from atomc.build.projections.parts import BOOKKEEPING, Outline, Part, Section, identity, notice, parts_of
from atomc.build.projections.templates import Templates
from atomc.language.atom import Atom
from atomc.language.kinds.kind import Projections
from atomc.models.tokens import Tokenizer
from atomc.support.config import Config
from atomc.support.text.prose import ELLIPSIS, cut, one_line, sentences

_CHARACTERS_A_TOKEN = 3
_MOST_NAMED = 5
_LONGEST_NAME = 30
_UNMENTIONED = frozenset(BOOKKEEPING) - {"tags"}


class Splitting:
    """The splitting of one atom. Each level is measured as its template renders it."""

    def __init__(self, atom: Atom, outline: Outline, templates: Templates, tokenizer: Tokenizer, config: Config):
        self._atom = atom
        self._outline = outline
        self._templates = templates
        self._tokenizer = tokenizer
        self._config = config
        self._counts: dict[str, int] = {}
        self._summaries: dict[object, str] = {}
        self._parts = parts_of(atom, outline)
        self._order = outline.full(atom, self._parts)
        #: The atom as summary and core show it, with its name shortened if that crowds out the claim.
        self._brief = atom
        #: The summary's claim, once `projections` has run.
        self.claim = Claim(atom.name, "", "whole", False)

    def count(self, text: str) -> int:
        if text not in self._counts:
            self._counts[text] = self._tokenizer.count(text)
        return self._counts[text]

    def projections(self) -> Projections:
        self.claim = self._choose_claim()
        summary = self._summary()
        lead, rest = claims.lead(self.claim, self._parts)
        parts = dict(self._parts)
        if rest is not None:
            parts[self.claim.key] = parts[self.claim.key]._replace(title="", blocks=rest)
            # A second field that says exactly what the claim says would be a repeat.
            for key in self._outline.claims:
                if key != self.claim.key and key in parts and [block.text for block in parts[key].blocks] == [lead]:
                    del parts[key]
        return Projections(summary, self._core(lead, parts), self._full(lead, parts), self.claim.text)

    def _fits(self, text: str, tokens: int) -> bool:
        return len(text) <= tokens * 100 and self.count(text) <= tokens

    def _render_summary(self, claim: str, extras: list[Section]) -> str:
        key = (self._brief, claim, *extras)
        if key not in self._summaries:
            sections = notice(self._brief, dated=False) + extras
            self._summaries[key] = self._templates.render("summary", self._brief, claim, sections)
        return self._summaries[key]

    def _choose_claim(self) -> Claim:
        ceiling = self._config.summary_ceiling

        def choose() -> Claim | None:
            def fits(claim: str) -> bool:
                return self._fits(self._render_summary(claim, []), ceiling)

            return claims.choose(self._atom, self._outline, self._parts, fits)

        claim = choose()
        # Make room, first at the cost of a long name, and then of the successor's id.
        for attribute, share in (("name", 3), ("successor", 2), ("name", 8), ("successor", 8)):
            if claim and (claim.extent != "cut" or (attribute, share) != ("name", 3)):
                break
            text, most = getattr(self._atom, attribute), ceiling // share
            if text and not self._fits(text, most):
                self._brief = copy.copy(self._brief)
                setattr(self._brief, attribute, cut(text, partial(self._fits, tokens=most)) or ELLIPSIS)
                claim = choose()
        # If nothing fits, the template is at fault, and the check of the ceiling will say so.
        return claim or claims.choose(self._atom, self._outline, self._parts, lambda _: True) or self.claim

    def _summary(self) -> str:
        extras: list[Section] = []
        summary = self._render_summary(self.claim.text, extras)
        for key in ("description", "tags"):
            part = self._parts.get(key)
            if not part or key == self.claim.key or len(part.blocks) > 1:
                continue
            used, text = self.count(summary), part.blocks[0].text
            room = self._config.summary_ceiling - used
            if used >= self._config.summary_aim or text == self.claim.text or text.count(" ") > room * 2:
                continue
            longer = self._render_summary(self.claim.text, [*extras, part.in_core(text)])
            if self._fits(longer, self._config.summary_ceiling):
                summary, extras = longer, [*extras, part.in_core(text)]
        return summary

    def _full(self, lead: str, parts: dict[str, Part]) -> str:
        sections = [parts[key].in_full() for key in self._in_order(parts)]
        # Short facts go before the first heading, where they cannot seem to belong to it.
        plain, lines, blocks = ([s for s in sections if s.style == style] for style in ("plain", "line", "block"))
        sections = [*notice(self._atom, dated=True), *plain, identity(self._atom), *lines, *blocks]
        return self._templates.render("full", self._atom, lead, sections)

    def _in_order(self, parts: dict[str, Part]) -> list[str]:
        keys = dict.fromkeys([self.claim.key, *self._order]) if self.claim.declared else self._order
        return [key for key in keys if key in parts and parts[key].blocks]

    def _core(self, lead: str, parts: dict[str, Part]) -> str:
        ceiling = self._config.core_ceiling
        fillings = [Filling(parts[key], parts[key].units()) for key in self._core_keys(parts)]
        if lead:
            opening = iter([lead]) if self.claim.extent == "whole" else sentences(lead)
            rest = parts[self.claim.key].units()
            first = next(rest, None)
            fillings[0] = Filling(parts[self.claim.key], chain(opening, [f"\n\n{first}"] if first else [], rest))
            fillings[0].take()

        bare = self._render_core(lead, parts, fillings)
        if not self._fits(bare, ceiling):
            return self._cramped_core(lead, parts, fillings)
        closing = self.count(self._omitted(parts, fillings)) + 3
        used = self.count(bare) - closing
        budget = Budget(self.count, used, self._config.core_aim, ceiling - min(closing, ceiling // 20))
        budget.fill(fillings)
        while not self._fits(core := self._render_core(lead, parts, fillings), ceiling):
            budget.put_back()
        return core

    def _core_keys(self, parts: dict[str, Part]) -> list[str]:
        """The claim's own field; better claims that were too long for the summary; core; the other claims."""
        candidates = [key for key in self._outline.claims if key in parts]
        chosen = [self.claim.key] if self.claim.key else []
        better = candidates[: candidates.index(self.claim.key)] if self.claim.declared else []
        better = [key for key in better if key != "description"]
        tags = ["tags"] if "tags" in parts else []
        is_long = self._atom.node.body.end - self._atom.node.start > self._config.core_ceiling * _CHARACTERS_A_TOKEN
        core = self._outline.core(self._atom, parts, or_unlisted=is_long)
        return list(dict.fromkeys(chosen + better + core + candidates + tags))

    def _render_core(self, lead: str, parts: dict[str, Part], fillings: list[Filling]) -> str:
        texts = {filling.part.key: filling.text for filling in fillings if filling.taken}
        if lead:
            claim, _, texts[self.claim.key] = texts[self.claim.key].partition("\n\n")
        else:
            claim = "" if self.claim.key in texts or not self.claim.key else self.claim.text
        sections = [parts[key].in_core(texts[key]) for key in self._in_order(parts) if texts.get(key)]
        sections.sort(key=lambda section: (section.style != "plain", section.key == "tags"))
        omitted = self._omitted(parts, fillings)
        return self._templates.render("core", self._brief, claim, notice(self._brief, dated=False) + sections, omitted)

    def _cramped_core(self, lead: str, parts: dict[str, Part], fillings: list[Filling]) -> str:
        """Core when not even the claim's first sentence fits with the closing line."""
        ceiling, notices = self._config.core_ceiling, notice(self._brief, dated=False)
        sentence = fillings[0].text if lead else self.claim.text

        def render(claim: str, omitted: str) -> str:
            return self._templates.render("core", self._brief, claim, notices, omitted)

        def fits(claim: str, omitted: str) -> bool:
            return self._fits(render(claim, omitted), ceiling)

        if lead:
            fillings[0].next = sentence  # Some of it will be missing, and the closing line must say so.
        for omitted in (self._omitted(parts, fillings), "the rest", ""):
            if self._fits(core := render(sentence, omitted), ceiling):
                return core
            longest = cut(sentence, partial(fits, omitted=omitted))
            if longest and (len(longest) >= len(self.claim.text) or not omitted):
                return render(longest, omitted)
        return core

    def _omitted(self, parts: dict[str, Part], fillings: list[Filling]) -> str:
        """A short list of what only full has."""
        started = {filling.part.key: filling for filling in fillings if filling.taken}
        begun = [key for key, filling in started.items() if filling.next is not None]
        absent = [key for key in self._in_order(parts) if key not in started and key not in _UNMENTIONED]
        names = [f"{'more ' if key in started else ''}{one_line(key)[:_LONGEST_NAME]}" for key in begun + absent]
        if len(names) > _MOST_NAMED + 1:
            names[_MOST_NAMED:] = [f"{len(names) - _MOST_NAMED} other fields"]
        return ", ".join(names)
