"""Making names and summaries without a model. Each depends only on its own node, so edits elsewhere change none."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from atomc.documents import boundaries
from atomc.documents.ingest.node import Node
from atomc.support.text.blocks import Block
from atomc.support.text.prose import CJK, CODE_SPAN, cut
from atomc.support.text.words import STOP_WORDS

Fits = Callable[[str], bool]

_WORD = re.compile(rf"[{CJK}]{{2}}|[^\W\d_{CJK}]{{3,30}}")
_LINK = re.compile(r"!?\[([^\[\]]{0,300})\]\([^()\s]{0,1000}\)")
_MARKUP = re.compile(
    CODE_SPAN.pattern + r"|^[ \t>]*+(?:[-*+•]|\d{1,9}[.)])[ \t]+(?:\[[ x]\] )?|^[ \t>]+"
    r"|\*\*|<!--.*?-->|</?[a-z]{1,12}(?: [^<>]{0,300})?/?>",
    re.MULTILINE,
)
_FIRST_PERSON_OR_QUESTION = re.compile(r"(?:I|My)\b|.*[?:]$")
_LONGEST_SENTENCE = 600
_MAX_SENTENCES_TRIED = 6
_MAX_NAMES_LISTED = 12


def plain(text: str) -> str:
    """Return Markdown as one line without markup. Inline code is kept as it is."""
    bare = _MARKUP.sub(lambda found: found[0] if found[0][:1] == "`" else "", _LINK.sub(r"\1", text))
    return " ".join(bare.split())


def _terms(text: str) -> list[str]:
    return [word for word in _WORD.findall(text.lower()) if word not in STOP_WORDS]


def key_terms(text: str, exclude: str = "") -> str:
    """Return a text's three commonest words, other than those in `exclude`, for use in a name."""
    counts = Counter(_terms(plain(text)))
    known = set(_terms(exclude))
    best = sorted((word for word in counts if word not in known), key=lambda word: (-counts[word], -min(len(word), 7)))
    # Of words that start alike, such as America and American, one is enough.
    distinct = {word[:5]: word for word in reversed(best[:12])}.values()
    return ", ".join([word for word in best[:12] if word in distinct][:3])


def shortened(text: str, fits: Fits) -> str:
    return text if fits(text) else cut(text, fits) or text[:1]


class PassageSpan(NamedTuple):
    """Locates a passage in the whole text of its document."""

    text: str
    blocks: Sequence[Block]
    start: int
    end: int
    lead_ins: Mapping[int, Sequence[str]]


def passage_summary(passage: PassageSpan, title: str, fits: Fits) -> str:
    """Summarise a passage by its table's rows, or else its best sentence, or else its first line."""
    text, start, end = passage.text, passage.start, passage.end
    sentences = [*_sentences(passage)]
    tables_and_code = [it for it in passage.blocks if it.shape in ("table", "code") and it.start < end]
    block = max(tables_and_code, key=lambda it: min(end, it.end) - max(start, it.start), default=passage.blocks[0])
    lines = [line.strip() for line in text[max(start, block.start) : min(end, block.end)].split("\n")]
    if block.shape == "table" and (not sentences or sum(map(len, lines)) > (end - start) * 0.6):
        body = lines[2:] if start <= block.start else lines  # The first two lines are the table's header.
        rows = [name for line in body if (name := plain(line.lstrip("|").partition("|")[0]))]
        columns = [plain(cell) for cell in block.lead.partition("\n")[0].split("|") if cell.strip()]
        opening = f"A table ({', '.join(columns)}) of" if 0 < len(columns) < 5 else "A table of"
        if line := _longest_list(opening, rows, fits, 1):
            return line
    if sentences and (len(sentences) > 1 or len(_terms(sentences[0])) > 1 or block.shape != "code"):
        return _best_sentence(sentences, title, fits)
    first = next((line for line in lines if re.search(r"\w", line) and not line.startswith(("```", "~~~"))), lines[0])
    first = first[:_LONGEST_SENTENCE]
    code = f"Code that starts `{first.replace('`', '')}`."
    return shortened(code if block.shape == "code" else first.lstrip("# ") or first, fits)


def _sentences(passage: PassageSpan) -> Iterator[str]:
    text, blocks, start, end, lead_ins = passage
    for block in blocks:
        if block.shape == "prose":
            lead = "".join(f"{plain(line).strip('_').rstrip(':：')}: " for line in lead_ins.get(block.start, ()))
            for line in boundaries.closed_lines(text, max(start, block.start), min(end, block.end)):
                for first, last in boundaries.sentences(text, *line):
                    if sentence := plain(text[first : min(last, first + _LONGEST_SENTENCE)]):
                        yield lead + sentence


def _best_sentence(sentences: Sequence[str], title: str, fits: Fits) -> str:
    """Return the sentence that best covers the common words and the title, and that can stand alone."""
    terms = [set(_terms(sentence)) for sentence in sentences]
    weights = Counter(term for found in terms for term in found)
    weights.update(_terms(title) * 2)

    def score_of(at: int) -> float:
        sentence = sentences[at]
        # Unlike `sum`, `fsum` does not depend on the order of a set, which varies with the hash seed.
        score = math.fsum(weights[term] - 0.6 for term in terms[at]) / (len(terms[at]) + 4) ** 0.6
        score *= 1.5 if at == 0 else 1.1 if at < 3 else 1
        score *= 0.5 if boundaries.refers_back(sentence, 0) or _FIRST_PERSON_OR_QUESTION.match(sentence) else 1
        return float(score * (0.6 if sentence[0].islower() or sentence[-1].isalnum() else 1))

    ranked = [sentences[at] for at in sorted(range(len(sentences)), key=score_of, reverse=True)]
    return next(filter(fits, ranked[:_MAX_SENTENCES_TRIED]), None) or shortened(ranked[0], fits)


def section_summary(children: Sequence[Node], title: str, titles: Sequence[str], fits: Fits) -> str:
    """Summarise a section by listing its subheadings if it has several, or else by its best child summary."""
    return _longest_list("Covers", titles, fits, 2) or _best_sentence([it.summary for it in children], title, fits)


def _longest_list(opening: str, names: Sequence[str], fits: Fits, fewest: int) -> str | None:
    """Return a sentence that lists as many of the names as fit, or None if not even `fewest` do."""
    for count in range(min(len(names), _MAX_NAMES_LISTED), fewest - 1, -1):
        listed = [*names[:count], "more"] if count < len(names) else names
        if fits(sentence := f"{opening} {_join_names(listed)}."):
            return sentence
    return None


def overview(children: Iterable[Node]) -> str:
    return "\n".join(f"- {child.name}: {child.summary}" for child in children)


def _join_names(names: Sequence[str]) -> str:
    if len(names) < 2:
        return "".join(names)
    if any("," in name or " and " in name for name in names):
        return f"{'; '.join(names[:-1])}; and {names[-1]}"
    return f"{', '.join(names[:-1])} and {names[-1]}"
