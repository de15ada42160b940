"""How much of a known answer `context` holds, as JSON Lines. docs/performance.md gives the method."""

import argparse
import json
import re
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import atomc
import harness
from atomc.models import tokens

BUDGETS = (300, 1000)


def run(work: Path, *arguments: object) -> str:
    command = [sys.executable, "-m", "atomc", *map(str, arguments)]
    return subprocess.run(command, cwd=work, stdout=subprocess.PIPE, encoding="utf-8").stdout


def recall(work: Path, questions: list[dict[str, object]], mode: str) -> dict[int, float]:
    (work / "questions.jsonl").write_text("".join(json.dumps(it) + "\n" for it in questions))
    results = {
        it: run(work, "eval", "questions.jsonl", "--mode", mode, "--budget", it, "--format", "json") for it in BUDGETS
    }
    return {budget: round(100 * json.loads(result)["answer_recall"], 1) for budget, result in results.items()}


def measure(data: Path, work: Path, mode: str) -> dict[str, object]:
    questions = [json.loads(line) for line in (data / "questions.jsonl").read_text("utf-8").split("\n") if line]
    answerable = [it for it in questions if not it.get("nothing")]
    figures = {"recall": recall(work, answerable, mode), "untuned_half": recall(work, answerable[1::2], mode)}
    count, own, total, seconds = tokens.load("o200k_base").count, 0, 0, []
    with atomc.open_corpus(work / "compiled") as corpus:
        for question in answerable:
            start = time.perf_counter()
            context = corpus.context(question["question"], BUDGETS[-1], mode=mode)
            seconds.append(time.perf_counter() - start)
            # These lines are atomc's: headers, marks with their headings, and what is left out.
            own += count(re.sub(r"(?m)^(?:Source: .*|Left out: .*|.*\[…\])\n", "", context.text))
            total += context.tokens
        silent = [
            not corpus.context(it["question"], BUDGETS[-1], mode=mode).atoms for it in questions if it.get("nothing")
        ]
    return figures | {
        "median_ms": round(1000 * statistics.median(seconds)),
        "own_text": round(100 * own / total, 1),
        "silent": round(100 * statistics.fmean(silent)) if silent else None,
    }


def index_cost(work: Path) -> dict[str, float]:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds, peak = harness.run(*harness.ATOMC, "index", cwd=work, memory=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return {"index_seconds": round(seconds), "index_cpu_seconds": round(cpu), "index_mb": round(peak)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with docs/ or corpora/, and questions.jsonl")
    parser.add_argument("--work", type=Path, help="keep the project here, so that a second run is quick")
    parser.add_argument("--modes", nargs="+", default=["hybrid", "lexical"])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.work or Path(scratch)
        [documents] = [it for it in (arguments.data / "docs", arguments.data / "corpora") if it.is_dir()]
        shutil.copytree(documents, folder / "docs", dirs_exist_ok=True, copy_function=shutil.copyfile)
        run(folder, "ingest", "docs", "--scope", "docs", "-o", "atoms")
        run(folder, "compile")
        print(json.dumps({"set": arguments.data.name, **index_cost(folder)}), flush=True)
        for mode in arguments.modes:
            print(
                json.dumps({"set": arguments.data.name, "mode": mode, **measure(arguments.data, folder, mode)}),
                flush=True,
            )
