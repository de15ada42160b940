"""Making one ranking of two, and letting chunks gain from their neighbours."""

from collections import defaultdict

#: A chunk's number, its document's, and its score.
Ranked = tuple[int, int, float]

#: How many chunks of each ranking are fused, at least.
DEPTH = 50
_VECTOR_SHARE = 0.45
#: An answer often runs over the end of a chunk, so each gains this share of its better neighbour's score.
_NEIGHBOUR_SHARE = 0.3


def fused(lexical: list[Ranked], vector: list[Ranked]) -> list[Ranked]:
    """Each ranking counts from 1 for its first to 0 for its last, so a clear lead is worth more than a narrow one."""
    scores: dict[tuple[int, int], float] = defaultdict(float)
    for ranking, share in ((lexical, 1 - _VECTOR_SHARE), (vector, _VECTOR_SHARE)):
        # A short ranking has every match, and then its last is still better than none.
        floor = ranking[-1][2] if len(ranking) >= DEPTH else min([0, *(score for _, _, score in ranking)])
        for chunk, document, score in ranking:
            scores[chunk, document] += share * (score - floor) / (ranking[0][2] - floor or 1)
    return sorted(((*key, score) for key, score in scores.items()), key=lambda ranked: -ranked[2])


def with_neighbours(ranking: list[Ranked]) -> list[Ranked]:
    above = {(chunk, document): score - ranking[-1][2] for chunk, document, score in ranking}
    raised = (
        (chunk, document, score + _NEIGHBOUR_SHARE * max(above.get((chunk + step, document), 0) for step in (-1, 1)))
        for chunk, document, score in ranking
    )
    return sorted(raised, key=lambda ranked: -ranked[2])
