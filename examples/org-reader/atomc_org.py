"""An example atomc plugin: a reader for the headings and source blocks of Org files."""

import re

from atomc import Block, InputFile, Plugin, Reader, ReadError, Reading

PARTS = re.compile(r"(?im)^(\*+) +(.*)|^#\+begin_src\b(?s:.*?)(?:^#\+end_src|\Z)")


def read(file: InputFile) -> Reading:
    text = file.text()
    if text.startswith("-----BEGIN PGP MESSAGE"):
        raise ReadError("this file is encrypted")
    if "#+include:" in text.lower():
        file.warn("included files are not read")
    blocks = [
        Block("heading", *found.span(), level=len(found[1]), title=found[2])
        if found[1]
        else Block("code", *found.span())
        for found in PARTS.finditer(text)
    ]
    return Reading(text, blocks)


plugin = Plugin(readers=[Reader("org", read, suffixes=[".org"], converts=False)])
