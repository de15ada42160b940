"""`compile --check`: how a compiled folder differs from what its sources give."""

from collections.abc import Iterator
from pathlib import Path

from atomc.build.plan import Plan
from atomc.language.layout import FILES, INDEX
from atomc.support.diagnostics import Diagnostic, Place, diagnose
from atomc.support.files.disk import read, shown


def drift(plan: Plan, out: str) -> Iterator[Diagnostic]:
    folder = shown(Path(out))

    def stale(name: str, message: str, hint: str | None = None) -> Diagnostic:
        return diagnose("stale-output", message, Place(f"{folder}/{name}"), hint=hint)

    expected = [(f"{it.id}/{file}", data) for it in plan.changes for file, data in zip(FILES, it.files, strict=True)]
    for name, data in [*expected, (INDEX, plan.index_xml)]:
        if data is None or (found := read(f"{out}/{name}")) == data:
            continue
        if found is None:
            yield stale(name, "this file is missing")
        elif found.replace(b"\r\n", b"\n") == data:
            yield stale(name, "this file has CRLF line ends", f"add `{folder}/** -text` to .gitattributes")
        else:
            yield stale(name, "this file is changed: its source gives other text")
    for name in (f"{atom_id}/{file}" for atom_id in plan.stale for file in FILES):
        if read(f"{out}/{name}") is not None:
            yield stale(name, "this file is orphaned: its atom is gone")
