"""A warm `context` beside a warm search, on a large corpus."""

import statistics
import tempfile
import time
from pathlib import Path

import atomc
from harness import ATOMC, Prose, run, write_atoms

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        paths, rng = write_atoms(Path(scratch) / "atoms", 10_000), Prose().rng
        run(*ATOMC, "compile", cwd=Path(scratch), cache=Path(scratch) / "cache")
        claims = (path.read_text().split('claim: "')[1].split('"')[0] for path in rng.sample(paths, 200))
        tasks = [" ".join(rng.sample(claim.split(), 6)) for claim in claims]
        with atomc.open_corpus(Path(scratch) / "compiled") as corpus:
            start = time.perf_counter()
            assert corpus.context(tasks[0], 600).atoms
            print(f"the first call, which builds the index: {time.perf_counter() - start:.1f} s")
            times: dict[str, list[float]] = {"search": [], "context": []}
            for task in tasks:
                for name, work in (("search", corpus.search), ("context", lambda task: corpus.context(task, 600))):
                    start = time.perf_counter()
                    work(task)
                    times[name].append(1000 * (time.perf_counter() - start))
        for name, found in times.items():
            print(
                f"{name}: median {statistics.median(found):.1f} ms, p95 {statistics.quantiles(found, n=20)[-1]:.1f} ms"
            )
