"""`init`, `new`, and the ways in which other tools run atomc."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from atomc.language.kinds.builtin import PLUGIN
from helpers import ROOT, Project, atom, tree

BIN = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


def bash(script, folder, env):
    command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script]
    return subprocess.run(command, cwd=folder, env=os.environ | env, capture_output=True, text=True)


@pytest.mark.parametrize("name", ["My Team's Rules", "知識", "2026"])
def test_a_new_repository_passes_its_own_workflow(project, tmp_path, name):
    project.run("init", name, "--package", "git+https://example.org/atomc#a: 'b'")
    started = Project(project.root / name)
    started.commit()
    steps = yaml.safe_load((started.root / ".github/workflows/atomc.yml").read_text())["jobs"]["atoms"]["steps"]
    install, *gates = [step for step in steps if "run" in step]
    assert install["env"] == {"PACKAGE": "git+https://example.org/atomc#a: 'b'"}
    env = BIN | {"BASE": "HEAD", "GITHUB_STEP_SUMMARY": str(tmp_path / "summary")}
    assert [bash(step["run"], started.root, env).returncode for step in gates] == [0, 0, 0, 0]


def test_init_overwrites_nothing(project):
    project.write("atomc.toml", 'src = "mine"\n')
    project.write("mine/a.prime", atom())
    project.write("compiled/NOTES.md", "Mine.")
    before = tree(project.root)
    assert "Kept    atomc.toml" in project.run("init").stdout
    after = tree(project.root)
    assert before.items() <= after.items()
    assert {name for name in after.keys() - before if after[name]} == {".gitattributes", ".github/workflows/atomc.yml"}


def test_the_skeleton_of_every_kind_is_clean(project):
    project.add()
    for kind in PLUGIN.kinds:
        assert (
            project.run("new", kind.name, "Oil the HTTPGate").stdout == f"atoms/{kind.name}-oil-the-http-gate.prime\n"
        )
    for command in (["check", "--strict"], ["fmt", "--check"], ["compile"]):
        project.run(*command)
    assert project.meta("rule-oil-the-http-gate")["claim"] == "TODO"


def test_the_skeleton_of_a_custom_kind(project, snapshot):
    fields = "fields: {urgency: {one-of: [page, 'a \"b\"']}, steps: list, n: number, doc: ref, size: {one-of: [s]}}"
    project.write("kinds/runbook.yaml", f"claim: [symptom]\ncore: [owner, steps]\nrequired: [urgency, steps]\n{fields}")
    path = project.run("new", "runbook", "flood", "--scope", "ops").stdout.strip()
    snapshot("skeleton.txt", Path(path).read_text())
    project.run("check", "--strict")


@pytest.mark.parametrize(
    ("typed", "offered"), [("ch", "check"), ("new ant", "anti-pattern"), ("explain no-c", "no-claim")]
)
def test_completion_in_bash(project, typed, offered):
    script = f"""eval "$(_ATOMC_COMPLETE=bash_source atomc)"
        COMP_WORDS=(atomc {typed}); COMP_CWORD={len(typed.split())}
        _atomc_completion atomc; echo "${{COMPREPLY[@]}}" """
    assert offered in bash(script, project.root, BIN).stdout.split()


@pytest.fixture
def release(tmp_path):
    """This checkout as it stands, committed or not, as a repository of its own."""
    folder = tmp_path / "release"
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(".git", ".venv", ".*_cache", "__pycache__", "tests"))
    Project(folder).commit()
    return folder


@pytest.mark.installs
def test_the_hooks_with_the_real_pre_commit(project, release, tmp_path):
    hooks = [{"id": hook["id"]} for hook in yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())]
    revision = Project(release).git("rev-parse", "HEAD").strip()
    project.write(
        ".pre-commit-config.yaml", yaml.dump({"repos": [{"repo": str(release), "rev": revision, "hooks": hooks}]})
    )
    project.run("init")
    project.commit()

    def run():
        project.git("add", "-A")
        done = bash("pre-commit run", project.root, BIN | {"PRE_COMMIT_HOME": str(tmp_path / "home")})
        return [line[-6:] for line in done.stdout.splitlines() if line.endswith(("Passed", "Failed"))]

    project.write("atoms/a.prime", 'rule A {id:"@project/rule-explain-why"}')
    assert run() == ["Failed", "Failed", "Failed"]
    project.add("a", 'claim: "Oil."\n  related: @project/rule-explain-why')
    project.run("compile")
    assert run() == ["Passed", "Passed", "Passed"]


@pytest.mark.installs
def test_the_commands_of_the_action(project, release, tmp_path):
    action = yaml.safe_load((ROOT / "action.yml").read_text())
    values = {f"inputs.{name}": it["default"] for name, it in action["inputs"].items()}
    values |= {"inputs.base": "HEAD", "steps.python.outputs.python-path": sys.executable}
    summary = tmp_path / "summary"
    runner = {"RUNNER_TEMP": str(tmp_path), "GITHUB_ACTION_PATH": str(release), "GITHUB_STEP_SUMMARY": str(summary)}

    def run(step):
        env = {name: values[text.strip("${} ")] for name, text in step["env"].items()}
        return bash(step["run"], project.root, runner | env)

    install, gate = [step for step in action["runs"]["steps"] if "run" in step]
    project.run("init")
    project.commit()
    assert (run(install).returncode, run(gate).returncode) == (0, 0)
    (project.root / "atoms/check-commit-body.prime").unlink()
    failed = run(gate)
    assert failed.returncode == 1
    assert "::warning title=unknown-reference,file=atoms/rule-explain-why.prime" in failed.stdout
    assert "orphaned" in failed.stderr
    assert "**Breaking:**" in summary.read_text()
