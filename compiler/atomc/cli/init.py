"""`atomc init`."""

from pathlib import Path

import click

from atomc.support import config
from atomc.support.files.disk import shown


@click.command("init")
@click.argument("folder", metavar="[DIR]", default=".", type=click.Path(file_okay=False, path_type=Path))
@click.option("--scope", metavar="NAME", help="The scope of the sample atoms.  [default: the folder's name]")
@click.option("--package", metavar="SPEC", help="What the CI workflow gives pip to install atomc, such as a git URL.")
def command(folder: Path, scope: str | None, package: str | None) -> None:
    """Start an atom repository, with a CI workflow.

    Files that exist are kept.
    """
    from atomc.authoring.scaffold import start_repository
    from atomc.build.pipeline import build
    from atomc.support import folders

    files = dict(start_repository(folder, scope, package))
    for path, is_new in files.items():
        click.echo(f"{'Created' if is_new else 'Kept   '} {shown(path)}")
    settings = config.load(folder)
    out = folders.default_output(settings)
    if not out.exists() and build(settings, folders.default_source(settings), out).ok:
        click.echo(f"Created {shown(out)}")
    if not package and any(is_new and path.suffix == ".yml" for path, is_new in files.items()):
        click.echo("For CI, set the repository variable ATOMC_PACKAGE to atomc's git URL or wheel.", err=True)
    if not files[folder / ".gitattributes"]:
        click.echo("So that git keeps its line ends, .gitattributes should have `compiled/** -text`.", err=True)
    click.echo("Next: `atomc new rule NAME`, then `atomc check` and `atomc compile`.", err=True)
