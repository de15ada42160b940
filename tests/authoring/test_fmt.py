"""`atomc fmt` changes the layout, and nothing else."""

import random
import re

import pytest

import atomc
from generate import mutated, random_atom
from helpers import ROOT, atom, tree

CASES = sorted((ROOT / "tests/cases").glob("*.prime"))
UNTIDY = '''\
// Source: The allotment handbook
@sealed   rule   Oil{id:"@t/a",version : "1.0.0"   // why


\ttags:[ oil,hinge , ]  limits:{drops:3 "a b":[1,2],}
   notes: [ // all of them
 "One." /* first */ "Two.",

      // last
   ]
 related: [@t/b, @t/c] empty: [
 ]
      claim: // moved up
   """
  Kept   as it is.\t
        """
        predicate: |- // marker
                    if wet:

                      wait()
   body: [
         if dry:
             POUR 2 cans, or 3,
   ] sizes: [12px,
   "s" | "m"]
}  // the end
unit Wax:Chore{}
/* done */'''


def fmt(project, text):
    return project.run("fmt", "-", stdin=text).stdout


def test_the_layout(project, snapshot):
    snapshot("fmt.txt", f"{UNTIDY}\n\n--- atomc fmt\n{fmt(project, UNTIDY)}")


def test_two_layouts_become_one(project):
    flat = 'rule A { id: "@t/a", tags: [x, y], limits: { a: 1, b: [2] } }'
    assert fmt(project, flat) == fmt(project, re.sub(r"(?<=[\[{,])", "\n\t", flat))


def assert_only_the_layout_changes(project, source):
    once = fmt(project, source)
    assert fmt(project, once) == once
    assert project.run("parse", "-", stdin=once).stdout == project.run("parse", "-", stdin=source).stdout
    for kept in re.findall(r'(?s)""".*?"""', source.replace("\r\n", "\n")):
        assert kept in once


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_the_cases_of_the_language(project, case):
    if project.run("parse", case, status=None).exit_code == 0:
        assert_only_the_layout_changes(project, case.read_text("utf-8-sig"))
    else:
        project.run("fmt", "--check", case, status=1)


@pytest.mark.parametrize("seed", range(4))
def test_random_atoms_compile_to_the_same_bytes(project, seed):
    rng = random.Random(seed)
    sources = [f"// Source: book {n}\n" + random_atom(rng, f"n{n}") for n in range(40)]
    for n, source in enumerate(sources):
        project.write(f"atoms/{n}.prime", source)
        assert_only_the_layout_changes(project, source)
    project.run("compile")
    before = tree(project.out)
    project.run("fmt")
    for n, source in enumerate(sources):
        assert (project.root / f"atoms/{n}.prime").read_text("utf-8").count("// why") == source.count("// why")
    assert project.clean_build() == before


@pytest.mark.parametrize("seed", range(4))
def test_damaged_sources_give_atoms_or_a_located_error(project, seed):
    rng = random.Random(seed)
    samples = [UNTIDY, *(case.read_text("utf-8-sig") for case in CASES)]
    for _ in range(400):
        source = mutated(rng, rng.choice(samples))
        try:
            atomc.parse(source)
        except atomc.ParseError as error:
            assert 1 <= error.diagnostics[0].line <= source.count("\n") + 1
        else:
            result = project.run("fmt", "-", stdin=source, status=None)
            assert "unformattable" in result.stderr or fmt(project, result.stdout) == result.stdout


def test_check_and_diff_write_nothing(project):
    project.add("a")
    project.write("atoms/b.prime", 'rule B {id:"@t/b"}')
    project.write("atoms/c.prime", "rule {")
    before = tree(project.root)
    assert project.run("fmt", "--check", status=1).stdout == "Would reformat atoms/b.prime\n"
    assert '+  id: "@t/b"\n' in project.run("fmt", "--diff", "atoms/b.prime", status=1).stdout
    assert tree(project.root) == before
    assert "1 file reformatted, 1 unchanged, 1 failed." in project.run("fmt", status=1).stderr
    project.run("fmt", "--check", "atoms/a.prime", "atoms/b.prime")


def test_line_ends_permissions_and_links_are_kept(project):
    tidy = atom("a", 'claim: """\n    Größe.\n  """').replace("\n", "\r\n")
    real = project.write("real.prime", tidy.replace("id: ", "id:").encode("utf-16"))
    real.chmod(0o640)
    (project.root / "link.prime").symlink_to(real)
    project.run("fmt", "link.prime")
    assert (real.read_bytes(), real.stat().st_mode & 0o777) == (tidy.encode(), 0o640)
