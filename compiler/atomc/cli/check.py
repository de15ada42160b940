"""`atomc check`."""

from pathlib import Path
from typing import Any

import click

from atomc import config
from atomc.cli import options
from atomc.cli.messages import counted, print_json, show, tally
from atomc.cli.progress import progress_bar


@click.command("check")
@click.argument("paths", metavar="[SRC]...", nargs=-1, type=click.Path(path_type=Path))
@options.strict
@options.output_format("text", "json", "github", "sarif")
@options.tokenizer
@options.jobs
def command(paths: tuple[Path, ...], style: str, **flags: Any) -> None:
    """Report every problem in the atoms, and write nothing.

    SRC is a folder, or files, whose references are resolved against their whole corpus.
    """
    from atomc.authoring.annotations import github_command, sarif_log
    from atomc.build.check import check

    settings = config.load(**flags)
    with progress_bar() as progress:
        report = check(settings, paths, progress)
    if style == "text":
        show(report.diagnostics, err=False)
    elif style == "github":
        click.echo("".join(f"{github_command(found)}\n" for found in report.diagnostics), nl=False)
    else:
        print_json(sarif_log(report.diagnostics) if style == "sarif" else [it.as_json() for it in report.diagnostics])
    click.echo(f"Checked {counted(report.atoms, 'atom')}: {tally(report.diagnostics) or 'no problems'}.", err=True)
    if not report.ok:
        raise SystemExit(1)
