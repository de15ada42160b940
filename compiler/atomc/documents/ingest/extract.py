"""Names and summaries without a model. Each depends on its own node alone, so an edit elsewhere changes none."""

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
_MOST_TRIED = 6
_MOST_LISTED = 12


def plain(text: str) -> str:
    """One line of Markdown, without its markup. Inline code stays as it is."""
    bare = _MARKUP.sub(lambda found: found[0] if found[0][:1] == "`" else "", _LINK.sub(r"\1", text))
    return " ".join(bare.split())


def _terms(text: str) -> list[str]:
    return [word for word in _WORD.findall(text.lower()) if word not in STOP_WORDS]


def key_terms(text: str, besides: str = "") -> str:
    """The words that a text uses most, as a phrase for a name."""
    counts = Counter(_terms(plain(text)))
    known = set(_terms(besides))
    best = sorted((word for word in counts if word not in known), key=lambda word: (-counts[word], -min(len(word), 7)))
    # Of words that start alike, such as America and American, one is enough.
    distinct = {word[:5]: word for word in reversed(best[:12])}.values()
    return ", ".join([word for word in best[:12] if word in distinct][:3])


def shortened(text: str, fits: Fits) -> str:
    return text if fits(text) else cut(text, fits) or text[:1]


class Stretch(NamedTuple):
    """A passage in its document."""

    text: str
    blocks: Sequence[Block]
    start: int
    end: int
    lead_ins: Mapping[int, Sequence[str]]


def passage_summary(stretch: Stretch, title: str, fits: Fits) -> str:
    """The sentence that has most of the passage's and its title's words, and that can stand alone."""
    text, blocks, start, end, _ = stretch
    sentences = [*_sentences(stretch)]
    block = max(blocks, key=lambda it: (it.shape in ("table", "code")) * (min(end, it.end) - max(start, it.start)))
    lines = [line.strip() for line in text[max(start, block.start) : min(end, block.end)].split("\n")]
    if block.shape == "table" and (not sentences or sum(map(len, lines)) > (end - start) * 0.6):
        rows = [
            name for line in lines[2 * (start <= block.start) :] if (name := plain(line.lstrip("|").partition("|")[0]))
        ]
        columns = [plain(cell) for cell in block.lead.partition("\n")[0].split("|") if cell.strip()]
        opening = f"A table ({', '.join(columns)}) of" if 0 < len(columns) < 5 else "A table of"
        if line := _longest_list(opening, rows, fits, 1):
            return line
    if sentences and (len(sentences) > 1 or len(_terms(sentences[0])) > 1 or block.shape != "code"):
        return _most_telling(sentences, title, fits)
    first = next((line for line in lines if re.search(r"\w", line) and not line.startswith(("```", "~~~"))), lines[0])
    first = first[:_LONGEST_SENTENCE]
    code = f"Code that starts `{first.replace('`', '')}`."
    return shortened(code if block.shape == "code" else first.lstrip("# ") or first, fits)


def _sentences(stretch: Stretch) -> Iterator[str]:
    text, blocks, start, end, lead_ins = stretch
    for block in blocks:
        if block.shape == "prose":
            lead = "".join(f"{plain(line).strip('_').rstrip(':：')}: " for line in lead_ins.get(block.start, ()))
            for line in boundaries.closed_lines(text, max(start, block.start), min(end, block.end)):
                for first, last in boundaries.sentences(text, *line):
                    if sentence := plain(text[first : min(last, first + _LONGEST_SENTENCE)]):
                        yield lead + sentence


def _most_telling(sentences: Sequence[str], title: str, fits: Fits) -> str:
    terms = [set(_terms(sentence)) for sentence in sentences]
    weights = Counter(term for found in terms for term in found)
    weights.update(_terms(title) * 2)

    def worth(at: int) -> float:
        sentence = sentences[at]
        # Unlike `sum`, `fsum` does not depend on the order of a set, which varies with the hash seed.
        score = math.fsum(weights[term] - 0.6 for term in terms[at]) / (len(terms[at]) + 4) ** 0.6
        score *= 1.5 if at == 0 else 1.1 if at < 3 else 1
        score *= 0.5 if boundaries.refers_back(sentence, 0) or _FIRST_PERSON_OR_QUESTION.match(sentence) else 1
        return float(score * (0.6 if sentence[0].islower() or sentence[-1].isalnum() else 1))

    ranked = [sentences[at] for at in sorted(range(len(sentences)), key=worth, reverse=True)]
    return next(filter(fits, ranked[:_MOST_TRIED]), None) or shortened(ranked[0], fits)


def section_summary(children: Sequence[Node], title: str, titles: Sequence[str], fits: Fits) -> str:
    """A list of the headings inside it if it has several; else the most telling of its children's summaries."""
    return _longest_list("Covers", titles, fits, 2) or _most_telling([it.summary for it in children], title, fits)


def _longest_list(opening: str, names: Sequence[str], fits: Fits, fewest: int) -> str | None:
    counts = range(min(len(names), _MOST_LISTED), fewest - 1, -1)
    return next(
        filter(fits, (f"{opening} {_listed([*names[:n], *['more'] * (n < len(names))])}." for n in counts)), None
    )


def overview(children: Iterable[Node]) -> str:
    return "\n".join(f"- {child.name}: {child.summary}" for child in children)


def _listed(names: Sequence[str]) -> str:
    between = "; " if any("," in name or " and " in name for name in names) else ", "
    return f"{between.join(names[:-1])}{between.strip(', ') and ';'} and {names[-1]}" if names[1:] else "".join(names)
