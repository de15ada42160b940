"""Telling an author's prose from their code, and setting both as Markdown without changing a line."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from atomc.support.text.prose import CODE_SPAN, sentences

FENCE = re.compile(r"[ \t]*(`{3,}(?=[^`]*$)|~{3,})")
LIST_MARKER = re.compile(r"[ \t]*(?:[-*+•]|\d{1,9}[.)])[ \t]")

_BACKTICKS = re.compile(r"`+")
_STRUCTURE = re.compile(r"[ \t]*(?:#{1,6} |\|.*\||> )")
_HEADING_LINE = re.compile(r"#{1,6} ")
_ITEM_START = re.compile(r"(?=\n(?:[-*+•]|\d{1,9}[.)])[ \t])")
_WORDY = re.compile(r"(?:\b[^\W\d_]++,? ){4}[^\W\d_]|[\u3040-\u9fff]{6}")
_CODE_START = re.compile(r"//|/\*|#!|\$ |</?[A-Za-z!][\w:.-]*+(?:[ />]|$)|[}\])]")
_CODE_MARK = re.compile(
    r"[{\[(;]$|[{}]| [-+:=!<>]?==? |=>|\w\(.*\),?$|^(?:if|elif|else)\b.*:|^(?:for|while|def|class)\b.*:$"
)


class Block(NamedTuple):
    """A paragraph, a list, or something that must stay whole, with the line breaks that come before it."""

    lead: str
    text: str
    shape: Literal["prose", "list", "whole"]

    def units(self) -> Iterator[str]:
        """The parts between which the block may be cut. They join to `lead + text`."""
        if self.shape == "whole":
            yield self.lead + self.text
            return
        parts = sentences(self.text) if self.shape == "prose" else iter(_ITEM_START.split(self.text))
        yield self.lead + next(parts)
        yield from parts


def fenced(code: str, language: str = "", indent: str = "") -> str:
    """Code in a fence longer than any run of backticks inside it."""
    fence = indent + "`" * max(3, _longest_run(code) + 1)
    return f"{fence}{language}\n{code}\n{fence}"


def inline_code(code: str) -> str:
    ticks = "`" * (_longest_run(code) + 1)
    return f"{ticks} {code} {ticks}" if "`" in (code[:1], code[-1:]) else f"{ticks}{code}{ticks}"


def as_label(text: str) -> str:
    """Text that stays text between the brackets of a link."""
    return re.sub(r"[\\\[\]<`]", r"\\\g<0>", text)


def _longest_run(text: str) -> int:
    return max(map(len, _BACKTICKS.findall(text))) if "`" in text else 0


def hang(marker: str, text: str) -> str:
    """A list item, with its later lines under its first."""
    if "\n" not in text:
        return marker + text
    first, *lines = text.split("\n")
    return "\n".join([marker + first, *(" " * len(marker) + line if line else "" for line in lines)])


def is_wordy(line: str) -> bool:
    """Whether a line has a run of plain words, as sentences do and code does not."""
    return _WORDY.search(line) is not None


def blocks(text: str, *, indentation_matters: bool = False) -> list[Block]:
    """Split text into blocks, fencing the paragraphs that are code and closing a fence left open.

    Where `indentation_matters`, as in a pipe block, a paragraph with nested lines counts as code.
    """
    if "\n" not in text and not text.startswith(("```", "~~~")):
        return [Block("", text, "prose")]
    found = list(_paragraphs(text))
    in_list, is_code = False, []
    for block in found:
        in_list = block.shape == "list" or (in_list and block.text[0] in " \t")
        is_code.append(block.shape == "prose" and not in_list and _is_code(block.text, indentation_matters))
    # A short line between two stretches of code, or at either end of one, is more likely code than prose.
    if any(is_code) and all(
        code or (block.shape == "prose" and not _is_sentence(block.text))
        for block, code in zip(found, is_code, strict=True)
    ):
        return [Block("", fenced(text), "whole")]
    return list(_fence_runs(found, is_code))


def as_typed(text: str) -> list[Block]:
    """Text that is Markdown already. Nothing is added but the end of a fence that was left open."""
    found: list[Block] = []
    for block in _paragraphs(text):
        # A table may be cut between rows, but a heading is not parted from what follows it.
        rows = block.text.split("\n") if block.text.startswith("|") else []
        block = block._replace(text="\n".join(rows[:3])) if rows else block
        if found and _HEADING_LINE.match(found[-1].text, found[-1].text.rfind("\n") + 1):
            block = Block(found[-1].lead, found.pop().text + block.lead + block.text, block.shape)
        found += [block, *(Block("\n", row, "whole") for row in rows[3:])]
    return found


def closed(text: str) -> str:
    return "".join([block.lead + block.text for block in as_typed(text)])


def _paragraphs(text: str) -> Iterator[Block]:
    lines = text.split("\n")
    at, lead = 0, ""
    while at < len(lines):
        start = at
        at += 1
        if not lines[start].strip(" \t"):
            lead += lines[start] + "\n"
            continue
        if fence := FENCE.match(lines[start]):
            while at < len(lines) and not _closes(lines[at], fence[1]):
                at += 1
            closer = lines[at] if at < len(lines) else fence[0]
            yield Block(lead, "\n".join([*lines[start:at], closer]), "whole")
            at += 1
        else:
            while at < len(lines) and lines[at].strip(" \t") and not FENCE.match(lines[at]):
                at += 1
            yield from _lead_in_and_list(lead, lines[start:at])
        lead = "\n"


def _closes(line: str, fence: str) -> bool:
    mark = line.strip(" \t")
    return mark.startswith(fence) and not mark.strip(fence[0])


def _lead_in_and_list(lead: str, lines: list[str]) -> Iterator[Block]:
    """A paragraph, split where a list starts straight under its first lines."""
    if _STRUCTURE.match(lines[0]) and not lines[0].lstrip().startswith("#"):
        yield Block(lead, "\n".join(lines), "whole")
        return
    first = next((at for at, line in enumerate(lines) if LIST_MARKER.match(line)), len(lines))
    if 0 < first < len(lines) and _is_code("\n".join(lines), indentation_matters=False):
        first = len(lines)  # The ` * ` of a block comment, or a subtraction.
    if first:
        text = "\n".join(lines[:first])
        yield Block(lead, text, "whole" if _STRUCTURE.match(text) and not _is_code(text, False) else "prose")
    if first < len(lines):
        yield Block("\n" if first else lead, "\n".join(lines[first:]), "list")


def _is_code(paragraph: str, indentation_matters: bool) -> bool:
    lines = paragraph.split("\n")
    indents = {len(line) - len(line.lstrip(" \t")) for line in lines}
    if indentation_matters and len(indents) > 1:
        return True
    # Only the start of a line is examined, which bounds the work on a huge one.
    bare = [CODE_SPAN.sub("code", line.strip()[:400]) for line in lines]
    code = sum(bool(_CODE_START.match(line) or (not is_wordy(line) and _CODE_MARK.search(line))) for line in bare)
    return code * 2 > len(lines) or (code > 0 and max(indents) > 0 and not _is_sentence(paragraph))


def _is_sentence(paragraph: str) -> bool:
    return paragraph[0] not in " \t" and paragraph.endswith((".", ":", "?", "!", "。")) and not paragraph[0].islower()


def _fence_runs(found: list[Block], is_code: list[bool]) -> Iterator[Block]:
    at = 0
    while at < len(found):
        start = at
        at += 1
        if not is_code[start]:
            yield found[start]
            continue
        while at < len(found) and (is_code[at] or (found[at].shape == "prose" and found[at].text[0] in " \t")):
            at += 1
        code = found[start].text + "".join(block.lead + block.text for block in found[start + 1 : at])
        margin = min(len(line) - len(line.lstrip(" ")) for line in code.split("\n") if line.strip())
        # Markdown takes a fence's own indentation off its lines, and four spaces are a code block already.
        yield Block(found[start].lead, code if margin >= 4 else fenced(code, indent=" " * margin), "whole")
