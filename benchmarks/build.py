"""Time `atomc compile` against a floor, or show how it grows. docs/performance.md gives the method."""

import argparse
import marshal
import statistics
import sys
import tempfile
from pathlib import Path

from harness import ATOMC, run, write_atoms

FLOOR = """
import marshal, pathlib, sys, os
from rs_bpe.bpe import openai
tokenizer = openai.o200k_base()
os.mkdir(sys.argv[2])
os.chdir(sys.argv[2])
for folder, files in marshal.loads(pathlib.Path(sys.argv[1]).read_bytes()).items():
    os.makedirs(folder, exist_ok=True)
    for name, text in files:
        if name.endswith(".md"):
            tokenizer.count(text)
        with open(f"{folder}/{name}", "wb") as file:
            file.write(text.encode())
"""


def against_floor(work: Path, atoms: int, runs: int) -> None:
    sources = write_atoms(work / "atoms", atoms)
    times: dict[str, list[float]] = {"floor": [], "cold": [], "nothing changed": [], "one edit": []}
    for n in range(runs):
        out, cache = work / f"out{n}", work / f"cache{n}"
        build = (*ATOMC, "compile", work / "atoms", "-o", out)
        times["cold"].append(run(*build, cache=cache).seconds)
        folders: dict[str, list[tuple[str, str]]] = {}
        for path in filter(Path.is_file, out.rglob("*")):
            folders.setdefault(str(path.parent.relative_to(out)), []).append((path.name, path.read_text("utf-8")))
        (work / "files").write_bytes(marshal.dumps(folders))
        times["floor"].append(run(sys.executable, "-c", FLOOR, work / "files", work / f"floor{n}").seconds)
        times["nothing changed"].append(run(*build, cache=cache).seconds)
        sources[n].write_text(sources[n].read_text().replace('claim: "', 'claim: "Edited. '))
        times["one edit"].append(run(*build, cache=cache).seconds)
        assert (out / "_index.xml").read_text().count("Edited.") == n + 1
    for name, seconds in times.items():
        median = statistics.median(seconds)
        print(f"{atoms:>6} atoms  {name:<16}{median:6.2f} s {median / statistics.median(times['floor']):6.2f} x floor")


def growth(work: Path, atoms: int, shape: str) -> None:
    write_atoms(work / "atoms", atoms, shape)
    for command in ("compile", "check"):
        seconds, megabytes = run(*ATOMC, command, cwd=work, cache=work / "cache", memory=True)
        print(f"{atoms:>6} atoms  {shape:<9}{command:<8}{seconds:6.1f} s {megabytes:6.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["floor", "growth"])
    parser.add_argument("--atoms", type=int, nargs="+")
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    is_floor = arguments.what == "floor"
    for size in arguments.atoms or [3000, 10_000 if is_floor else 30_000]:
        for shape in ["plain"] if is_floor else ["plain", "chain", "misspelt"]:
            with tempfile.TemporaryDirectory() as scratch:
                against_floor(Path(scratch), size, arguments.runs) if is_floor else growth(Path(scratch), size, shape)
