"""The words that a sentence must not be quoted without, such as the "Do not:" above a list."""

import re
from collections.abc import Sequence

from atomc.documents import boundaries
from atomc.support.text.blocks import Block

_WARNING = re.compile(
    r"(?i)\b(?:not|never|avoid|bad|wrong|incorrect|forbid\w*|prohibit\w*|banned|donts?|anti-?patterns?|mistakes?|myths?)\b"
    r"|n['’]ts?\b|[❌🚫]|不要|禁止"
)
#: A longer lead-in is dropped unless it warns, and a label without a colon is at most half as long.
_SHORT = 60
_LONGEST = 300


def lead_ins(text: str, blocks: Sequence[Block]) -> dict[int, list[str]]:
    """For the start of each block that has any: a heading that warns, and then the lines that lead to it."""
    found: dict[int, list[str]] = {}
    #: The lines that lead in, each with the offset up to which it does.
    open_leads: list[tuple[int, str]] = []
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        open_leads = [(end, lead) for end, lead in open_leads if block.start < end or (not end and block.in_list)]
        warning = [title for title in block.path if len(title) <= _SHORT and _WARNING.search(title)][-1:]
        if leads := warning + [lead for _, lead in open_leads]:
            found[block.start] = leads
        if following and block.shape == "prose" and (lead := _lead(text, block)):
            if block.in_list:
                open_leads.append((block.item_end or following.end, lead))
            elif following.in_list or _WARNING.search(lead):
                # An offset of 0 stands for the end of the list.
                open_leads.append((0 if following.in_list else following.end, lead))
    return found


def _lead(text: str, block: Block) -> str:
    start = max(block.start, block.end - _LONGEST)
    if text[start : block.end].rstrip("*_").endswith((":", "：")):
        *_, (first, _) = boundaries.sentences(text, start, block.end)
        line = text[first : block.end]
        return line if len(line) <= _SHORT or _WARNING.search(line) else ""
    line = text[start : block.end]
    is_label = len(line) <= _SHORT // 2 and not line.rstrip("*_").endswith((".", "!", "。"))
    return line if is_label and _WARNING.search(line) else ""
