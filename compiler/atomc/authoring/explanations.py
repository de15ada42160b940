"""Why each code exists, with a wrong and a right example. The text is in `explanations.toml`."""

import tomllib
from functools import cache
from pathlib import Path
from typing import NamedTuple


class Explanation(NamedTuple):
    title: str
    reason: str
    #: Projects, as their files by path. A remark in brackets after a path says how the file is saved.
    wrong: dict[str, str]
    right: dict[str, str]
    #: The command that tells them apart.
    command: str = "check"


@cache
def explanations() -> dict[str, Explanation]:
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    for entry in table.values():
        entry["reason"] = " ".join(entry["reason"].split())
        for side in ("wrong", "right"):
            example = entry.get(side, {})
            entry[side] = {"atoms/a.prime": example} if isinstance(example, str) else example
    return {code: Explanation(**entry) for code, entry in table.items()}
