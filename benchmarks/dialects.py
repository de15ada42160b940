"""Time the reading of each markup language at one size and at ten times that, on usual and on malformed text."""

import argparse
import json
import time

from atomc.documents.document import Document
from atomc.documents.fragments import plain_text
from atomc.documents.includes.directives import includes_in
from atomc.documents.structure import dialect_of

USUAL = {
    "a.md": '## Kiln {#kiln}\n\n!!! tip "Heat"\n    Fire it **slowly**, as [this](a.md) says.\n\n```sh\nfire\n```\n\n',
    "a.mdx": "## Kiln\n\n<Tabs values={[1]}>\n\n:::note\n\nFire it **slowly**, with `fire`.\n\n:::\n\n</Tabs>\n\n",
    "a.rst": ".. _kiln:\n\nKiln\n----\n\nFire it *slowly*, with :func:`fire`::\n\n    fire\n\n- Wait.\n\n",
    "a.adoc": "[#kiln]\n== Kiln\n\nFire it *slowly*, as xref:a.adoc[] says.\n\n[,sh]\n----\nfire\n----\n\n",
}
NAMES = {"a.md": "markdown", "a.mdx": "mdx", "a.rst": "rst", "a.adoc": "asciidoc"}
#: Each is repeated: on one line, on lines of its own, and as paragraphs.
OPENINGS = [*"[<{`*_|+:=-. \\>#a", "<!--", "{/*", '<a "', "<a {", "[a](", "**a ", "_a ", "``a", ":a:", "a::", "a::b["]
OPENINGS += [
    "xref:a",
    "<<a",
    "{a}",
    ".. a::",
    ".. _a:",
    "== ==",
    "+--+",
    "[a]",
    "[,a]",
    "// a",
    "::: a",
    "--8<--",
    "* a",
]
OPENINGS += ["import a from ", ":a: \\", ".. list-table::", ":::{include} a", "====", "<a>", "https://"]


def seconds(name: str, unit: str, size: int) -> float:
    text = "a" * (unit == " ") + unit * (size // len(unit)) + "a"
    start = time.process_time()
    plain_text(name, "", text)
    list(includes_in(text.split("\n"), NAMES[name], dialect_of(Document(name, text, dialect=NAMES[name]))))
    return time.process_time() - start


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=10_000, help="the smaller size, in characters")
    size = parser.parse_args().size
    for name, usual in USUAL.items():
        seconds(name, usual, size)  # Compiles the patterns.
        units = [opening + end for opening in OPENINGS for end in ("", "\n", "\n\n")]
        # The three whose time grows fastest. The added constant keeps the noise of tiny times from deciding.
        slowest = sorted(units, key=lambda it: (seconds(name, it, size // 4) + 0.002) / seconds(name, it, size))[:3]
        for unit in (usual, *slowest):
            times = [round(seconds(name, unit, it), 3) for it in (size, 10 * size)]
            print(json.dumps({"file": name, "text": "usual" if unit == usual else unit, "seconds": times}), flush=True)
