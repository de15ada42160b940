"""`atomc export`."""

from pathlib import Path
from typing import Any

import click

from atomc.cli import options
from atomc.cli.messages import counted, show
from atomc.publish.targets import TARGETS
from atomc.support.files.disk import shown


@click.command("export")
@click.argument("target", type=click.Choice(list(TARGETS)))
@options.path("-o", "--out", metavar="PATH", required=True, help="The folder or file to write.")
@click.option("--check", is_flag=True, help="Write nothing; fail if the export is out of date.")
@options.count("--max-bytes", least=1, help="For agents-md: the most that the file may have.  [default: 32768]")
@options.count("--budget", least=1, help="For agents-md: the most tokens that the block may have.")
@click.option("--link-prefix", metavar="URL", help="For llms-txt: where the compiled folder is published.")
@options.compiled
@options.filters
def command(target: str, out: Path, check: bool, folder: Path | None, **flags: Any) -> None:
    """Write the atoms as files that agents load by themselves."""
    from atomc.publish.selection import Selection
    from atomc.retrieval.filters import labels, unmatched

    own = {name: value for it in TARGETS.values() for name in it.options if (value := flags.pop(name))}
    for name in sorted(own.keys() - TARGETS[target].options):
        owner = next(other for other in TARGETS if name in TARGETS[other].options)
        raise click.UsageError(f"--{name.replace('_', '-')} is only for {owner}.")
    if out.is_file() and not TARGETS[target].file_name:
        raise click.UsageError(f"{shown(out)} is a file, but `export {target}` writes a folder.")
    with options.open_catalogue(folder) as catalogue:
        selection = Selection(catalogue, labels(**flags))
        if any(flags.values()) and not selection.cards:
            raise click.UsageError(unmatched(catalogue.cards(), labels(**flags)) or "No atom passes all those filters.")
        export = TARGETS[target].export(selection, out, **own)
    out = TARGETS[target].destination(out)
    if not check:
        counts = export.write()
        changes = f"{counted(counts.written, 'file')} written, {counts.unchanged:,} unchanged"
        removed = f", {counts.removed:,} removed" if counts.removed else ""
        click.echo(f"Exported {counted(len(selection.cards), 'atom')} to {shown(out)}: {changes}{removed}.")
    elif differences := export.differences():
        show(differences)
        click.echo(f"{shown(out)} is out of date in {counted(len(differences), 'file')}; export again.", err=True)
        raise SystemExit(1)
    else:
        click.echo(f"{shown(out)} is up to date: {counted(len(selection.cards), 'atom')}.")
