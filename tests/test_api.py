import pytest

import atomc
from helpers import atom


def test_parse():
    [found] = atomc.parse(atom("a", 'name: "Oil"\n ratio: 1.10\n text: """\n    Indented.\n  """\n related: @t/b'))
    assert (found.id, found.kind, found.name, found.version) == ("@t/a", "rule", "Oil", "1.0.0")
    assert (found.fields["ratio"], str(found.fields["ratio"]), found.fields["text"]) == (1.1, "1.10", "Indented.")
    assert found.edges == [("related", "@t/b")]
    with pytest.raises(atomc.ParseError, match=r"^x.prime:1:8: error\[syntax\]"):
        atomc.parse("rule A {", "x.prime")


def test_compile_from_another_folder(project, tmp_path, monkeypatch):
    project.add()
    monkeypatch.chdir(tmp_path)
    report = atomc.compile(project=project.root)
    assert (report.ok, report.atoms, report.written, report.diagnostics) == (True, 1, 1, ())
    assert report.tokens["full"].total == project.meta("a")["tokens"]["full"]
    with pytest.raises(atomc.ConfigError):
        atomc.compile("nowhere", "out")


def test_every_public_name_loads():
    assert all(getattr(atomc, name).__name__ == name for name in atomc.__all__)
