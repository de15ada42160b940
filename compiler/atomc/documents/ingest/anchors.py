"""Boundaries that depend only on the text nearby.

Filling chunks one after another would let one new sentence move every later boundary. So where
there is no heading for a while, a passage must start at the place whose hash is the least around.
"""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace

from atomc.documents import boundaries
from atomc.support.text.blocks import Block

_HASHED_CHARACTERS = 48


def anchored(text: str, blocks: Sequence[Block], reach: int) -> list[Block]:
    """The blocks, with `opens` set about every `2 * reach` characters. A huge paragraph is split for that."""
    places = [
        (-1 if opens else zlib.crc32(text[at : at + _HASHED_CHARACTERS].encode()), at)
        for at, opens in _places(text, blocks, reach)
    ]
    places.append((-1, len(text)))
    # A place is least within reach if the nearest lesser one on each side is further off.
    is_least, stack = [True] * len(places), list[int]()
    for index, (value, at) in enumerate(places):
        while stack and places[stack[-1]][0] > value:
            beaten = stack.pop()
            is_least[beaten] &= at - places[beaten][1] > reach
        is_least[index] = not stack or at - places[stack[-1]][1] > reach
        stack.append(index)
    anchors = [at for (value, at), least in zip(places, is_least, strict=True) if least and value >= 0][::-1]
    result = []
    for block in blocks:
        while anchors and anchors[-1] < block.end:
            at = anchors.pop()
            if at > block.start:
                result.append(replace(block, end=block.start + len(text[block.start : at].rstrip())))
            block = replace(block, start=at, opens=True)
        result.append(block)
    return result


def _places(text: str, blocks: Sequence[Block], reach: int) -> Iterator[tuple[int, bool]]:
    for block in blocks:
        if not block.in_list or (block.item_end and not text[block.start].isspace()):
            yield block.start, block.opens
        if block.shape == "prose" and not block.in_list and block.end - block.start > 2 * reach:
            for first, last in boundaries.closed_lines(text, block.start, block.end):
                inner = boundaries.sentences(text, first, last) if last - first > reach else [(first, last)]
                yield from ((start, False) for start, _ in inner if start > block.start)
