"""Retrieval tests: this task must bring that atom within so many tokens, and never this one."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import yaml

from atomc.language.entry import LEVELS
from atomc.retrieval.catalogue import Catalogue
from atomc.retrieval.pack.context import Context, context
from atomc.support import formats
from atomc.support.diagnostics import AtomcError, Diagnostic, Place, diagnose, quoted
from atomc.support.files.disk import shown
from atomc.support.files.yamlfile import YamlFile

_USUAL_BUDGET = 600
_SHARED = ("budget", "level")
_KEYS = ("task", "expect", "never", "nothing", "when", *_SHARED)


class Case(NamedTuple):
    task: str
    place: Place
    budget: int
    #: The least level at which an expected atom counts.
    level: str
    expect: list[str]
    never: list[str]
    nothing: bool
    when: list[str]


class Result(NamedTuple):
    case: Case
    context: Context
    found: int
    misses: list[Diagnostic]


def read_cases(path: Path, catalogue: Catalogue) -> list[Case]:
    """Raises `ConfigError` at a mistake, such as an id that the corpus lacks: a `never` of that could not fail."""
    file = YamlFile(path, shown(path))
    file.check_format(formats.RETRIEVAL_TESTS)
    top = file.mapping(file.root, "a file of tests", ("format", "tests", *_SHARED))
    if "tests" not in top or not file.items(top["tests"]):
        raise file.error(top.get("tests", file.root), "there are no `tests`")

    def ids(node: yaml.Node | None) -> Iterator[str]:
        for item in file.items(node) if node else ():
            try:
                yield catalogue.named(file.text(item, "an id"))
            except AtomcError as error:
                raise file.error(item, error.diagnostics[0].message, error.diagnostics[0].hint) from None

    cases = []
    for node in file.items(top["tests"]):
        keys = {key: top[key] for key in _SHARED if key in top} | file.mapping(node, "a test", _KEYS)
        expect, never = (list(ids(keys.get(key))) for key in ("expect", "never"))
        nothing = "nothing" in keys and file.choice(keys["nothing"], "value", ("true", "false")) == "true"
        if "task" not in keys or not (expect or never or nothing):
            raise file.error(node, "a test needs a `task`, and `expect`, `never` or `nothing: true`")
        budget = file.text(keys["budget"], "budget") if "budget" in keys else str(_USUAL_BUDGET)
        if not budget.isdecimal() or len(budget) > 18 or not int(budget):
            raise file.error(keys["budget"], "`budget` must be a whole number of tokens")
        level = file.choice(keys["level"], "level", LEVELS) if "level" in keys else "core"
        when = file.texts(keys["when"], "when") if "when" in keys else []
        task = file.text(keys["task"], "task")
        cases.append(Case(task, file.place(keys["task"]), int(budget), level, expect, never, nothing, when))
    return cases


def run_case(case: Case, catalogue: Catalogue) -> Result:
    made = context(catalogue, case.task, case.budget, case.when, [])
    came, omitted = {it.id: it for it in made.atoms}, dict(made.omitted)
    faults = []
    for atom_id in case.expect:
        if atom_id not in came:
            faults.append(f"`{atom_id}` did not come: {omitted.get(atom_id, 'it does not match the task well enough')}")
        elif LEVELS.index(came[atom_id].level) < LEVELS.index(case.level):
            faults.append(f"`{atom_id}` came only at {came[atom_id].level}, not at {case.level}")
    found = len(case.expect) - len(faults)
    faults += [
        f"`{it}` came, but must not: it {_is(came[it].reason)}" for it in came if case.nothing or it in case.never
    ]
    hint = "it brought " + (", ".join(quoted(atom_id) for atom_id in came) or "nothing")
    return Result(case, made, found, [diagnose("missed-test", fault, case.place, hint=hint) for fault in faults])


def _is(reason: str) -> str:
    return reason if reason.startswith("matches") else f"is {reason}"
