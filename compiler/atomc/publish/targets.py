"""The targets of `atomc export`. A target's module is imported when it is used, to keep start-up quick."""

import importlib
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from atomc.publish.files import Export
    from atomc.publish.selection import Selection


class ExportTarget(NamedTuple):
    #: The module in this package whose `export` function makes the files.
    module: str
    #: The usual name of its one file, or "" if it writes a folder of files.
    file_name: str = ""
    #: The keyword arguments that its `export` takes.
    options: tuple[str, ...] = ()

    def destination(self, out: Path) -> Path:
        return out / self.file_name if out.is_dir() else out

    def export(self, selection: "Selection", out: Path, **options: Any) -> "Export":
        module = importlib.import_module(f"atomc.publish.{self.module}")
        export: Export = module.export(selection, self.destination(out), **options)
        return export


TARGETS = {
    "skills": ExportTarget("skills"),
    "agents-md": ExportTarget("agents_md", "AGENTS.md", ("max_bytes", "budget")),
    "cursor": ExportTarget("cursor"),
    "llms-txt": ExportTarget("llms_txt", "llms.txt", ("link_prefix",)),
}
