"""The lines by which atomc knows what it exported."""

import re

BEGIN = "<!-- atomc:begin (format 1). Made by atomc export agents-md: edit the atoms, not this block. -->"
END = "<!-- atomc:end -->"
_OF_FILE = re.compile(rb"(?m)^<!-- Made by atomc [a-z -]+ \(format \d+\)\. Edit the atoms, not this file\. -->\r?$")
_BLOCK = re.compile(rb"(?ms)^<!-- atomc:begin\b.*?^<!-- atomc:end -->")


def marker(command: str) -> str:
    return f"<!-- Made by atomc {command} (format 1). Edit the atoms, not this file. -->"


def without_exported(data: bytes) -> bytes:
    """The part of a file that people wrote."""
    if b"Made by atomc " not in data:
        return data
    return b"" if _OF_FILE.search(data) else _BLOCK.sub(b"", data, 1) if END.encode() in data else data
