"""What the benchmarks share: made-up text, and the time and memory of a command."""

import contextlib
import os
import random
import re
import subprocess
import sys
import tempfile
import threading
import time
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import psutil

ROOT = Path(__file__).parent.parent
ATOMC = (sys.executable, "-m", "atomc")


class Prose:
    """Seeded sentences of 20,000 words with Zipf's distribution: those of our own atoms, then compounds of them."""

    def __init__(self, seed: int = 0) -> None:
        self.rng = random.Random(seed)
        text = " ".join(path.read_text("utf-8") for path in sorted((ROOT / "atoms").rglob("*.prime")))
        own = list(dict.fromkeys(re.findall(r"\b[a-z]{2,}\b", text)))
        self.vocabulary = own + ["".join(self.rng.sample(own, 2)) for _ in range(20_000 - len(own))]
        self._weights = list(accumulate(1 / rank for rank in range(1, len(self.vocabulary) + 1)))

    def words(self, count: int) -> list[str]:
        return self.rng.choices(self.vocabulary, cum_weights=self._weights, k=count)

    def sentences(self, count: int) -> str:
        return " ".join(" ".join(self.words(self.rng.randint(7, 22))).capitalize() + "." for _ in range(count))


def write_atoms(folder: Path, count: int, shape: str = "plain") -> list[Path]:
    """Rules of about 1.6 kB, 20 to a scope. `chain` makes each require the last, and `misspelt` breaks every edge."""
    prose, paths = Prose(), []
    for n in range(count):
        related = [_id(prose.rng.randrange(count)) + ("x" if shape == "misspelt" else "") for _ in range(3)]
        items = [[f'"{prose.sentences(1)}"' for _ in range(size)] for size in (3, 2)]
        paths.append(folder / f"team-{n // 20}" / f"{n}.prime")
        paths[-1].parent.mkdir(parents=True, exist_ok=True)
        requires = f"  requires: [{_id(n - 1)}]\n" if shape == "chain" and n else ""
        paths[-1].write_text(
            f'rule Rule{n} {{\n  id: "{_id(n)}"\n  version: "1.0.0"\n  domain: area-{n % 30}\n'
            f'  claim: "{prose.sentences(1)}"\n  description: "{prose.sentences(3)}"\n'
            f"  tags: [{', '.join(prose.words(4))}]\n  severity: high\n  applies-to: [{', '.join(items[0])}]\n"
            f'  remediation: "{prose.sentences(3)}"\n  notes: [{", ".join(items[1])}]\n'
            f"  related: [{', '.join(related)}]\n{requires}}}\n"
        )
    return paths


def _id(n: int) -> str:
    return f"@team-{n // 20}/rule-number-{n}"


def write_mailbox(path: Path, count: int, repeat_after: int | None = None) -> None:
    """Messages of about 2 kB, each with a quoted reply and a signature. Their bodies repeat after `repeat_after`."""
    prose, bodies = Prose(), []
    with path.open("w") as file:
        for n in range(count):
            if n < (repeat_after or count):
                bodies.append("\n\n".join(prose.sentences(prose.rng.randint(2, 7)) for _ in range(4)))
            body = bodies[n % len(bodies)]
            file.write(
                f"From a@example.org Mon Jan  5 10:00:00 2026\nFrom: a@example.org\nMessage-ID: <{n}@example.org>\n"
                f"Subject: {body[:30]}\n\n{body}\n\nOn Sunday, b@example.org wrote:\n> {body[:200]!r}\n\n-- \nA\n\n"
            )


class Cost(NamedTuple):
    seconds: float
    #: The peak of the process and its children together, with shared pages counted once.
    megabytes: float


def run(*command: object, cache: Path | None = None, memory: bool = False, cwd: Path | None = None) -> Cost:
    """Run a command to its end. Sampling `memory` slows it a little."""
    environment = os.environ | ({"ATOMC_CACHE_DIR": str(cache)} if cache else {})
    peak, done = [0], threading.Event()
    with tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), env=environment, cwd=cwd, stdout=subprocess.DEVNULL, stderr=errors
        )
        if memory:
            threading.Thread(target=_sample, args=(psutil.Process(process.pid), peak, done), daemon=True).start()
        status, seconds = process.wait(), time.perf_counter() - start
        done.set()
        if status:
            errors.seek(0)
            sys.exit(f"{command} failed: {errors.read().decode()[-1000:]}")
    return Cost(seconds, peak[0] / 1e6)


def _sample(process: psutil.Process, peak: list[int], done: threading.Event) -> None:
    while not done.wait(0.1):
        with contextlib.suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak.append(sum(member.memory_full_info().pss for member in family))
            peak[:] = [max(peak)]
