"""`atomc diff`."""

import json
import shutil

import pytest

from helpers import atom, tree

CLAIM = 'claim: "Oil the hinges."'


@pytest.fixture
def changed(project):
    project.add("top", f"{CLAIM}\n  requires: @t/mid")
    project.add("mid", f"{CLAIM}\n  requires: @t/base\n  related: gone")
    for name in ("base", "gone", "kind", "moved"):
        project.add(name, CLAIM)
    project.commit()
    shutil.copytree(project.root, project.root.parent / "copy")
    project.add("base", 'claim: "Oil the hinges twice a year."\n  requires: @t/new', version="1.1.0")
    project.add("new", CLAIM)
    project.add("kind", 'description: "Oiling."', "pattern")
    (project.root / "atoms/gone.prime").unlink()
    (project.root / "atoms/moved.prime").unlink()
    project.write("atoms/sub/ü x.prime", "// Only the layout differs.\n" + atom("moved", CLAIM).replace("\n", " "))
    return project


@pytest.mark.parametrize("style", ["text", "markdown", "json"])
def test_the_formats(changed, snapshot, style):
    before = tree(changed.root / "atoms")
    snapshot(f"diff-{style}.txt", changed.run("diff", "HEAD", "--format", style).stdout)
    assert tree(changed.root / "atoms") == before


@pytest.mark.parametrize("folder", ["../copy", "../copy/atoms"])
def test_a_folder_compares_as_a_revision_does(changed, folder):
    assert changed.json("diff", folder) == changed.json("diff", "HEAD") | {"ref": folder}


@pytest.mark.parametrize(
    ("fields", "version", "breaks", "notes"),
    [
        ("requires: @t/b", "1.1.0", True, []),
        ("requires: @t/b", "2.0.0", False, []),
        ("contract: { must-include: [b] }", "1.0.1", True, []),
        ("related: @t/b", "1.0.0", False, ["changed without a version bump"]),
        ("lifecycle: deprecated", "0.9.0", False, ["the version went down", "now deprecated"]),
    ],
)
def test_what_breaks(project, fields, version, breaks, notes):
    project.add("a", CLAIM)
    project.add("b", CLAIM)
    project.commit()
    assert project.run("diff", "HEAD", "--fail-on", "change").stdout == "No atom differs from HEAD.\n"
    project.add("a", f"{CLAIM}\n  {fields}", version=version)
    [change] = project.json("diff", "HEAD", "--fail-on", "breaking", status=int(breaks))["changed"]
    assert (bool(change["breaking"]), change["notes"]) == (breaks, notes)


def test_a_project_below_the_top_that_is_new_or_linked(project, monkeypatch):
    project.write("real.txt", atom("linked"))
    project.commit()
    project.write("team/atoms/a.prime", atom())
    (project.root / "team/atoms/link.prime").symlink_to("../../real.txt")
    (project.root / "team/atoms/.#lock.prime").symlink_to("nowhere")
    monkeypatch.chdir(project.root / "team")
    assert [change["id"] for change in project.json("diff", "HEAD")["added"]] == ["@t/a", "@t/linked"]
    project.commit()
    assert project.run("diff", "HEAD").stdout.startswith("No atom")


def test_an_unreadable_source_is_an_error_now_and_a_warning_in_the_earlier_version(project):
    project.write("atoms/a.prime", atom("a", 'claim: "Unclosed'))
    project.commit()
    assert "error[syntax]" in project.run("diff", "HEAD", status=1).stderr
    project.add("a")
    result = project.run("diff", "HEAD", "--format", "json")
    assert "HEAD/a.prime:4:10: warning[syntax]" in result.stderr
    assert len(json.loads(result.stdout)["added"]) == 1


def test_a_revision_is_never_an_option(changed):
    changed.run("diff", "--", "--output=x", status=2)


def test_a_source_folder_that_was_renamed_or_linked_in(project):
    project.add("a")
    project.add("b")
    project.write("shared/c.prime", atom("c"))
    (project.root / "atoms/shared").symlink_to("../shared")
    project.commit()
    project.git("mv", "atoms", "knowledge")
    project.write("atomc.toml", 'src = "knowledge"')
    assert project.run("diff", "HEAD").output.startswith("No atom")
    (project.root / "shared/c.prime").unlink()
    assert [change["id"] for change in project.json("diff", "HEAD")["removed"]] == ["@t/c"]
