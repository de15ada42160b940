"""`atomc compile`."""

from pathlib import Path

import click

from atomc import config
from atomc.build import paths
from atomc.build.report import Report
from atomc.cli.messages import counted, show, tally


@click.command("compile")
@click.argument("src", required=False, type=click.Path(path_type=Path))
@click.option("-o", "--out", type=click.Path(path_type=Path), help="The output folder.  [default: compiled]")
@click.option("--strict/--no-strict", default=None, help="Fail on warnings too.")
@click.option("--tokenizer", metavar="NAME", help="o200k_base, another tiktoken encoding, estimate or hf:NAME_OR_PATH.")
def command(src: Path | None, out: Path | None, strict: bool | None, tokenizer: str | None) -> None:
    """Compile atoms into summary, core and full Markdown.

    SRC is a folder of .prime files: by default atoms, or else primes/sources.
    """
    from atomc.build.pipeline import build

    settings = config.load(strict=strict, tokenizer=tokenizer)
    src = paths.source_folder(settings, src)
    out = paths.output_folder(settings, src, out)
    report = build(settings, src, out)
    _print(report, settings, out)
    if not report.ok:
        raise SystemExit(1)


def _print(report: Report, settings: config.Config, out: Path) -> None:
    show(report.diagnostics)
    found = tally(report.diagnostics)
    if not report.ok:
        because = "" if "error" in found else " (strict)"
        click.echo(f"{found}{because}; {config.shown(out)} was not changed.", err=True)
        return
    changes = f"{report.written:,} written, {report.atoms - report.written:,} unchanged"
    changes += f", {report.removed:,} removed" if report.removed else ""
    click.echo(f"Compiled {counted(report.atoms, 'atom')} into {config.shown(out)}: {changes}{found and '; ' + found}.")
    click.echo(f"{'tokens':<9}{'total':>11}{'median':>8}{'largest':>9}{'aim':>6}{'ceiling':>9}")
    for level, (total, median, largest) in report.tokens.items():
        aim, ceiling = settings.aims[level], settings.ceilings.get(level, "-")
        click.echo(f"{level:<9}{total:>11,}{median:>8,}{largest:>9,}{aim:>6}{ceiling:>9}")
