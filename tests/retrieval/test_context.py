"""`context`, `show` and `eval`."""

import random

import pytest

import atomc
from atomc.models.tokens import o200k
from helpers import ROOT, atom


def context(project, task, budget=2000, *args):
    made = project.json("context", task, "--budget", budget, *args)
    return {it["id"][3:]: it["level"] for it in made["atoms"]}, {it["id"][3:]: it["reason"] for it in made["omitted"]}


@pytest.fixture
def shed(project):
    contract = 'contract: { conditionally-required: [{ when: "door:wood", include: [@t/cloth] }] }'
    links = (
        f"requires: [@t/can, @t/lost]\n  conflicts: @t/wax\n  related: @t/latch\n  contradicts: @t/myth\n  {contract}"
    )
    project.add(
        "oil", f'claim: "Oil a hinge: hinge oil."\n  severity: high\n  notes: "{"Mind the drips. " * 30}"\n  {links}'
    )
    project.add("wax", 'claim: "Wax a hinge, if that is all that you have in the shed."')
    project.add("grease", 'claim: "Use lard."\n  lifecycle: { superseded_by: @t/oil }')
    for name in ("can", "cloth", "latch", "myth"):
        project.add(name, f'claim: "About the {name}."')
    project.run("compile")
    return project


def test_what_a_context_looks_like(shed, snapshot):
    snapshot("context.txt", "\n".join(shed.run("context", task, "--budget", 150).output for task in ("oil", "hinge")))


def test_an_atom_steps_down_before_it_is_dropped(shed):
    levels = [context(shed, "oil", budget)[0].get("oil") for budget in (2000, 120, 66, 30)]
    assert levels == ["full", "core", "summary", None]
    assert context(shed, "oil", 50)[1]["oil"] == "it does not fit the budget, with what it requires"


def test_conditions_successors_and_unrelated_tasks(shed):
    assert "cloth" not in context(shed, "oil")[0] and "cloth" in context(shed, "oil", 2000, "--when", "Door: wood")[0]
    chosen, omitted = context(shed, "lard")
    assert chosen["oil"] == "full" and omitted["grease"] == "it is deprecated in favour of @t/oil"
    assert shed.run("context", "Have the accounts audited in the spring").stdout == ""


def test_show(shed):
    assert shed.run("show", "oil", "--level", "core").stdout == shed.chunk("oil", "core")
    assert "did you mean `@t/latch`?" in shed.run("show", "@t/latc", status=1).stderr


@pytest.mark.parametrize("seed", range(10))
def test_the_guarantees_on_random_graphs(project, seed):
    rng, size = random.Random(seed), 14

    def some(among, most=2):
        return [f"@t/n{n}" for n in rng.sample(range(among), min(among, rng.randint(0, most)))]

    atoms = {}
    for n in range(size):
        links = {"requires": some(n), "must-include": some(size, 1), "wet": some(size, 1), "related": some(size)}
        links |= {key: some(size, rng.random() < 0.3) for key in ("conflicts", "must-avoid", "contradicts")}
        links["successor"] = some(n, rng.random() < 0.3)
        atoms[f"@t/n{n}"], to = links, {key: f"[{', '.join(ids)}]" for key, ids in links.items()}
        fields = [f'claim: "Topic w{n % 3} 五。"', f'notes: "{"More. " * rng.choice([0, 9, 200])}"', "severity: high"]
        fields += [f"{key}: {to[key]}" for key in ("requires", "related", "conflicts", "contradicts")]
        cases = f'conditionally-required: [{{ when: "soil:wet", include: {to["wet"]} }}]'
        fields += [f"contract: {{ must-include: {to['must-include']}, must-avoid: {to['must-avoid']}, {cases} }}"]
        fields += [f"lifecycle: {{ superseded_by: {it} }}" for it in links["successor"]]
        project.write(f"atoms/{n}.prime", atom(f"n{n}", "\n  ".join(fields)))
    assert atomc.compile().ok

    def current(name):
        return current(atoms[name]["successor"][0]) if atoms[name]["successor"] else name

    brought = 0
    with atomc.open_corpus() as corpus:
        for _ in range(40):
            budget, is_wet = rng.choice([0, 20, 60, 150, 400, 1500, 9000]), rng.random() < 0.5
            made = corpus.context(f"w{rng.randrange(3)}", budget, when=["soil:wet"] * is_wet)
            came = {it.id for it in made.atoms}
            assert made.tokens == len(o200k.encoding().encode_ordinary(made.text)) <= budget
            assert len(came) == len(made.atoms) and came.isdisjoint(it.id for it in made.omitted)
            assert made.atoms or made.omitted
            for name, level, reason in made.atoms:
                links = atoms[name]
                assert corpus.show(name, level) in made.text and reason and current(name) == name
                assert {*map(current, links["requires"] + links["must-include"] + links["wet"] * is_wet)} <= came
                assert (came - {name}).isdisjoint(links["conflicts"] + links["must-avoid"])
                assert all(f"contradicts `{other}`" in made.text for other in links["contradicts"])
            brought += len(came)
    assert brought


def test_eval_reports_each_kind_of_miss(shed, snapshot):
    tests = [
        "{task: oil, expect: [oil, can], never: wax}",
        "{task: oil, expect: oil, budget: 66, never: can}",
        "{task: wax, nothing: true}",
    ]
    shed.write("eval.yaml", "tests:\n" + "".join(f"  - {test}\n" for test in tests))
    snapshot("eval.txt", shed.run("eval", status=1).stdout)
    assert shed.json("eval", status=1)["recall"] == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("tests: [{task: oil, never: lacth}]", "did you mean `@t/latch`?"),
        ("tests: [{task: oil}]", "a test needs"),
        ("tests: []", "no `tests`"),
        ("tests:\n  - task: oil\n    expect: @t/oil", "put an id in quotes"),
        ("budget: lots\ntests: [{task: oil, expect: oil}]", "whole number"),
    ],
)
def test_a_test_that_could_not_fail_is_refused(shed, text, cause):
    shed.write("eval.yaml", text)
    assert cause in shed.run("eval", status=2).stderr


def test_our_own_corpus_is_found(project):
    project.run("eval", ROOT / "eval.yaml", "--dir", ROOT / "compiled")
    assert (
        project.json("eval", ROOT / "benchmarks/tasks.yaml", "--dir", ROOT / "compiled", status=None)["recall"] >= 0.9
    )
