"""The time of `atomc sync` on a folder of documents, and the files that one changed sentence touches.

    python benchmarks/sync.py ../shared/corpora/libraries/docs

It exits with 1 if an edit touches more than 15 files, or the median edit takes more than a tenth of the first run.
The search mode is the environment's: with `ATOMC_SEARCH_MODE=lexical`, nothing is embedded.
"""

import os
import random
import re
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from harness import ATOMC, run

EDITS = 5
MAX_FILES, MAX_SHARE = 15, 0.1
#: A whole sentence of plain words at the start of a line.
SENTENCE = re.compile(r"(?m)^[A-Z][a-z]+(?: [a-z]+,?){6,}(?=\.\s)")


def stamps(root: Path) -> dict[Path, int]:
    return {path: path.stat().st_ctime_ns for path in root.rglob("*") if path.is_file()}


def change_a_sentence(path: Path, rng: random.Random) -> None:
    text = path.read_text("utf-8")
    end = rng.choice(list(SENTENCE.finditer(text))).end()
    path.write_text(f"{text[:end]}, except on a public holiday{text[end:]}", "utf-8")


def main(documents: Path, scratch: Path) -> bool:
    root, rng = scratch / "project", random.Random(0)
    shutil.copytree(documents, root / "docs")

    def atomc(*arguments: str) -> float:
        return run(*ATOMC, *arguments, cwd=root, cache=scratch / "cache").seconds

    # An installed package has its bytecode, so a small project's run makes that first.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PYTHONPYCACHEPREFIX"] = str(scratch / "bytecode")
    (scratch / "small").mkdir()
    (scratch / "small/README.md").write_text("Oil the hinges.")
    for command in ("init", "sync"):
        atomc("-C", "../small", command)
    atomc("init")
    first = atomc("sync")
    print(f"first run      {first:6.2f} s")
    before = stamps(root)
    print(f"nothing to do  {statistics.median(atomc('sync') for _ in range(3)):6.2f} s")
    print(f"--check        {atomc('sync', '--check'):6.2f} s")
    assert stamps(root) == before, "a run with nothing to do wrote a file"
    prose = [path for path in sorted((root / "docs").rglob("*")) if path.suffix in (".md", ".mdx", ".rst", ".adoc")]
    times, counts = [], []
    for path in rng.sample([path for path in prose if SENTENCE.search(path.read_text("utf-8"))], EDITS):
        change_a_sentence(path, rng)
        before = stamps(root)
        times.append(atomc("sync"))
        counts.append(len({name for name, _ in before.items() ^ stamps(root).items()}))
        print(f"one sentence   {times[-1]:6.2f} s {counts[-1]:3} files  {path.relative_to(root)}")
    share = statistics.median(times) / first
    print(f"The median edit takes {share:.1%} of the first run; the largest touches {max(counts)} files.")
    return share <= MAX_SHARE and max(counts) <= MAX_FILES


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(0 if main(Path(sys.argv[1]), Path(folder)) else 1)
