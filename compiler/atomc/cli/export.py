"""`atomc export`."""

from pathlib import Path
from typing import Any

import click

from atomc.cli import options
from atomc.cli.messages import counted, show
from atomc.support.files.disk import shown

#: The name of each target's file, or None if it is a folder of files.
_TARGETS = {"skills": None, "agents-md": "AGENTS.md", "cursor": None, "llms-txt": "llms.txt"}
_ONLY_FOR = {"max_bytes": "agents-md", "budget": "agents-md", "link_prefix": "llms-txt"}


@click.command("export")
@click.argument("target", type=click.Choice(list(_TARGETS)))
@options.path("-o", "--out", metavar="PATH", required=True, help="The folder or file to write.")
@click.option("--check", is_flag=True, help="Write nothing; fail if the export is out of date.")
@options.count("--max-bytes", least=1, help="For agents-md: the most that the file may have.  [default: 32768]")
@options.count("--budget", least=1, help="For agents-md: the most tokens that the block may have.")
@click.option("--link-prefix", metavar="URL", help="For llms-txt: where the compiled folder is published.")
@options.compiled
@options.filters
def command(target: str, out: Path, check: bool, folder: Path | None, **flags: Any) -> None:
    """Write the atoms as files that agents load by themselves."""
    from atomc.publish import agents_md, cursor, llms_txt, skills
    from atomc.publish.selection import Shelf
    from atomc.retrieval.filters import labels

    own = {name: flags.pop(name) for name in _ONLY_FOR}
    for name in (name for name, value in own.items() if value and _ONLY_FOR[name] != target):
        raise click.UsageError(f"--{name.replace('_', '-')} is only for {_ONLY_FOR[name]}.")
    if out.is_file() and not _TARGETS[target]:
        raise click.UsageError(f"{shown(out)} is a file, but `export {target}` writes a folder.")
    out = out / (_TARGETS[target] or "") if out.is_dir() else out
    with options.open_catalogue(folder) as catalogue:
        shelf = Shelf(catalogue, labels(**flags))
        if any(flags.values()) and not shelf.cards:
            raise click.UsageError(options.unmatched(catalogue, labels(**flags)) or "No atom passes all those filters.")
        if target == "agents-md":
            export = agents_md.export(shelf, out, own["max_bytes"] or agents_md.MOST_BYTES, own["budget"])
        elif target == "llms-txt":
            export = llms_txt.export(shelf, out, own["link_prefix"])
        else:
            export = (skills if target == "skills" else cursor).export(shelf, out)
    if not check:
        written, removed = export.write(out), f", {len(export.stale):,} removed" if export.stale else ""
        changes = f"{counted(written, 'file')} written, {len(export.files) - written:,} unchanged{removed}"
        click.echo(f"Exported {counted(len(shelf.cards), 'atom')} to {shown(out)}: {changes}.")
    elif differences := export.differences():
        show(differences)
        click.echo(f"{shown(out)} is out of date in {counted(len(differences), 'file')}; export again.", err=True)
        raise SystemExit(1)
    else:
        click.echo(f"{shown(out)} is up to date: {counted(len(shelf.cards), 'atom')}.")
