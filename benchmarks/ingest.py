"""The time and memory of `atomc ingest` without a model, for one document of growing size."""

import tempfile
from pathlib import Path

from harness import ATOMC, Prose, run

if __name__ == "__main__":
    prose = Prose()
    for megabytes in (1, 3, 10):
        with tempfile.TemporaryDirectory() as scratch:
            parts = (f"## Part {n}\n\n" * (n % 50 == 0) + prose.sentences(5) for n in range(megabytes * 2300))
            (Path(scratch) / "book.md").write_text("\n\n".join(parts)[: megabytes * 1_000_000])
            seconds, peak = run(
                *ATOMC, "ingest", "book.md", "--scope", "b", "--tree", "tree", cwd=Path(scratch), memory=True
            )
            print(f"{megabytes:>3} MB: {seconds:5.1f} s {peak:5.0f} MB")
