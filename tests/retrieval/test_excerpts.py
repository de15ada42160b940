"""Contexts from documents: parts, their headers, and what is marked where they are cut."""

import json
import random
import re

import pytest

import atomc
from helpers import count, pdf


def filler(seed, sentences):
    rng = random.Random(seed)
    words = "soil water light bed path shed seed root leaf stem frost rain wall pot row crop".split()  # noqa: SIM905
    return " ".join(" ".join(rng.choices(words, k=11)).capitalize() + "." for _ in range(sentences))


CODE = "\n".join(f"step_{n} = water(bed={n}, litres={n * 3})" + ("  # thistle" if n == 40 else "") for n in range(90))
ROWS = "\n".join(f"| {'quince' if n == 50 else f'pot {n}'} | {n * 7} days |" for n in range(120))
GUIDE = f"""# Garden

{filler(1, 9)}

## Marrows

{filler(2, 10)}

The marrow won a prize at the fair.

{filler(3, 10)}

## Watering

```python
{CODE}
```

## Ripening

| Plant | Time |
|---|---|
{ROWS}
"""


@pytest.fixture
def garden(project):
    project.write("docs/guide/garden.md", GUIDE)
    project.write("docs/kitchen.md", "# Kitchen\n\nStuff a marrow with rice.\n")
    project.add("marrow", 'claim: "Lift a marrow before the frost."')
    project.run("ingest", "docs", "--scope", "docs")
    project.run("compile")
    return project


def text(project, task, budget, *args):
    return project.run("context", task, "--budget", budget, *args).stdout


def test_what_excerpts_look_like(garden, snapshot):
    tasks = (("marrow prize", 200), ("thistle", 200), ("quince", 200))
    snapshot("excerpts.txt", "\n".join(garden.run("context", task, "--budget", n).output for task, n in tasks))


def test_a_cut_code_block_or_table_is_whole_markdown_and_is_marked(garden):
    assert re.search(r"```python\n\[…\]\nstep_.*# thistle.*\n\[…\]\n```\n", text(garden, "thistle", 200), re.DOTALL)
    table = text(garden, "quince", 200)
    assert (
        "| Plant | Time |\n|---|---|\n[…]\n| " in table
        and "| quince | 350 days |" in table
        and table.endswith("|\n[…]\n")
    )


@pytest.mark.parametrize("seed", range(3))
def test_excerpts_fit_and_their_lines_are_the_documents(garden, seed):
    rng, lines = random.Random(seed), GUIDE.split("\n")
    with atomc.open_corpus() as corpus:
        for _ in range(25):
            task, budget = (
                rng.choice(["thistle", "quince", "prize fair", "frost rain wall"]),
                rng.choice([70, 150, 400, 3000]),
            )
            made = corpus.context(task, budget, under="docs/guide")
            assert made.atoms and made.tokens == count(made.text) <= budget and made.text.count("```") % 2 == 0
            [spans] = re.findall(r"(?m)^Source: docs/guide/garden.md:(\S+)$", made.text)
            for span in spans.split(","):
                first, last = int(span.split("-")[0]), int(span.split("-")[-1])
                assert "\n".join(lines[first : last - 1]) in made.text
            for chosen in made.atoms:
                assert chosen.level == ("core" if chosen.parts else "full")
                for part in chosen.parts:
                    shown = corpus.show(chosen.id)[part.start : part.end]
                    assert shown in made.text and shown in "\n".join(lines[part.first_line - 1 : part.last_line])


def test_what_a_context_names_can_be_read(garden):
    [name] = re.findall(r"Source: (docs/guide\S+)", text(garden, "prize fair", 100))
    assert "The marrow won a prize" in garden.run("show", name).stdout
    assert (
        garden.run("show", "docs/guide/garden.md").stdout
        == f"Source: docs/guide/garden.md:1-{GUIDE.count(chr(10))}\n{GUIDE}"
    )
    assert "no atom has the id" in garden.run("show", "docs/guide/garden.md:9999", status=1).stderr
    assert "prize" not in text(garden, "prize fair", 1000, "--seen", name)


def test_lines_follow_an_edit_above(garden):
    before = garden.json("context", "thistle", "--budget", 200)["atoms"][0]
    garden.write("docs/guide/garden.md", GUIDE.replace("# Garden\n", "# Garden\n\nNew.\n"))
    garden.run("ingest", "docs", "--scope", "docs")
    garden.run("compile")
    after = garden.json("context", "thistle", "--budget", 200)["atoms"][0]
    assert (after["id"], after["parts"][0]["first_line"]) == (before["id"], before["parts"][0]["first_line"] + 2)


def test_a_pdf_is_cited_by_page(project):
    project.write("docs/book.pdf", pdf([filler(4, 8), f"The marrow won a prize. {filler(5, 8)}"]))
    project.run("ingest", "docs", "--scope", "docs")
    project.run("compile")
    assert text(project, "marrow prize", 130).startswith("Source: docs/book.pdf#page=2\n")
    assert "marrow" in project.run("show", "docs/book.pdf#page=2").stdout


@pytest.mark.parametrize(
    ("args", "expected"),
    [
        ([], {"prize", "rice", "Lift"}),
        (["--scope", "t"], {"Lift"}),
        (["--scope", "@docs"], {"prize", "rice"}),
        (["--under", "./docs/guide/"], {"prize"}),
        (["--under", "docs/kitchen.md", "--under", "atoms/marrow.prime"], {"rice", "Lift"}),
        (["--under", "docs/gui"], set()),
    ],
)
def test_filters_by_scope_and_folder(garden, args, expected):
    assert set(re.findall("prize|rice|Lift", text(garden, "marrow", 2000, *args))) == expected
    assert len(garden.json("search", "marrow", "--kind", "passage", "--kind", "rule", *args)) >= len(expected)


@pytest.mark.parametrize(
    ("line", "error"),
    [("# a comment", "2:1: error[config]: this is not valid JSON"), ('["a"]', "2:1: error[config]: each line must be")],
)
def test_eval_names_a_bad_line_of_json(garden, line, error):
    garden.write("q.jsonl", f'{{"question": "bake a loaf", "nothing": true}}\n{line}\n')
    assert f"q.jsonl:{error}" in garden.run("eval", "q.jsonl", status=2).stderr


def test_a_quoted_answer_may_be_decomposed_and_escaped(project):
    project.add("cafe", 'claim: "The caf\u00e9 \U00020bb7 opens at nine."')
    project.run("compile")
    project.write("q.jsonl", json.dumps({"question": "opens nine", "all": ["cafe\u0301 \U00020bb7 opens"]}))
    assert project.json("eval", "q.jsonl")["answer_recall"] == 1


def test_eval_takes_quoted_answers(garden):
    garden.write("eval.yaml", "tests:\n- {task: which marrow got a prize, all: [The marrow won a prize, at the fair]}")
    assert "1 of 1 test passed. Contexts hold 100.0% of the quoted answers." in garden.run("eval").stdout
    lines = [
        {"question": "stuffed marrow rice", "any": ["not in any document", "Stuff a marrow with rice"]},
        {"question": "quince", "all": ["Stuff a marrow with rice"]},
        {"question": "bake a loaf", "nothing": True},
    ]
    garden.write("q.jsonl", "".join(json.dumps(line) + "\r\n" for line in lines))
    result = garden.json("eval", "q.jsonl", "--budget", 300, status=1)
    assert result["answer_recall"] == 0.5 and [(it["line"], it["column"]) for it in result["misses"]] == [(2, 14)]
