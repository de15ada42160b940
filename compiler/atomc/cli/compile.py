"""`atomc compile`."""

import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from atomc.build.report import Report
from atomc.cli import options
from atomc.cli.messages import counted, show, tally
from atomc.cli.progress import progress_bar
from atomc.support import config, folders
from atomc.support.diagnostics import AtomcError
from atomc.support.files.disk import shown


@click.command("compile")
@click.argument("src", required=False, type=click.Path(path_type=Path))
@options.path("-o", "--out", metavar="DIR", help="The output folder.  [default: compiled]")
@options.strict
@options.tokenizer
@click.option("--check", is_flag=True, help="Write nothing; fail if the output folder is out of date.")
@click.option("--watch", is_flag=True, help="Build again after every save, until Ctrl-C.")
@options.jobs
def command(src: Path | None, out: Path | None, check: bool, watch: bool, **flags: Any) -> None:
    """Compile atoms into summary, core and full Markdown.

    SRC is a folder of .prime files: by default atoms, or else primes/sources.
    Only what changed is compiled and written.
    """

    def locate() -> tuple[config.Config, Path, Path]:
        settings = config.load(**flags)
        folder = folders.source_folder(settings, src)
        return settings, folder, folders.output_folder(settings, folder, out)

    if check and watch:
        raise click.UsageError("--check and --watch cannot be used together.")
    if watch:
        _watch(locate)
    elif not (_verify if check else _build)(*locate()):
        raise SystemExit(1)


def _verify(settings: config.Config, src: Path, out: Path) -> bool:
    from atomc.build.pipeline import build

    with progress_bar() as progress:
        report = build(settings, src, out, progress, write=False)
    show(report.diagnostics)
    if report.ok:
        click.echo(f"{shown(out)} is up to date: {counted(report.atoms, 'atom')}.")
    elif stale := sum(found.code == "stale-output" for found in report.diagnostics):
        click.echo(f"{shown(out)} is out of date in {counted(stale, 'file')}; run `atomc compile`.", err=True)
    else:
        found = tally(report.diagnostics)
        click.echo(f"{found}; the sources do not compile." if "error" in found else f"{found} (strict).", err=True)
    return report.ok


def _build(settings: config.Config, src: Path, out: Path) -> bool:
    from atomc.build.pipeline import build

    with progress_bar() as progress:
        report = build(settings, src, out, progress)
    _print(report, settings, out)
    return report.ok


def _watch(locate: Callable[[], tuple[config.Config, Path, Path]]) -> None:
    from atomc.build.watch import WatchedFolders, watch_changes

    latest = locate()

    def watched() -> WatchedFolders:
        nonlocal latest
        # While the settings are broken, the last good ones say where to look.
        with contextlib.suppress(AtomcError):
            latest = locate()
        return WatchedFolders(latest[0].root, *latest[1:])

    with contextlib.suppress(KeyboardInterrupt):
        for _ in watch_changes(watched):
            try:
                _build(*locate())
            except AtomcError as error:
                show(error.diagnostics)
            click.echo(f"Watching {shown(latest[1])}; Ctrl-C stops.", err=True)


def _print(report: Report, settings: config.Config, out: Path) -> None:
    show(report.diagnostics)
    found = tally(report.diagnostics)
    if not report.ok:
        because = "" if "error" in found else " (strict)"
        click.echo(f"{found}{because}; {shown(out)} was not changed.", err=True)
        return
    changes = f"{report.written:,} written, {report.atoms - report.written:,} unchanged"
    changes += f", {report.removed:,} removed" if report.removed else ""
    click.echo(f"Compiled {counted(report.atoms, 'atom')} into {shown(out)}: {changes}{found and '; ' + found}.")
    click.echo(f"{'tokens':<9}{'total':>11}{'median':>8}{'largest':>9}{'aim':>6}{'ceiling':>9}")
    for level, (total, median, largest) in report.tokens.items():
        aim, ceiling = settings.aims[level], settings.ceilings.get(level, "-")
        click.echo(f"{level:<9}{total:>11,}{median:>8,}{largest:>9,}{aim:>6}{ceiling:>9}")
