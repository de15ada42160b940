"""`atomc init`."""

from pathlib import Path

import click

from atomc.support.files.disk import shown


@click.command("init")
@click.argument("folder", metavar="[DIR]", default=".", type=click.Path(file_okay=False, path_type=Path))
@click.option("--scope", metavar="NAME", help="The scope of the sample atoms.  [default: the folder's name]")
@click.option("--package", metavar="SPEC", help="The pip requirement with which CI installs atomc, such as a git URL.")
def command(folder: Path, scope: str | None, package: str | None) -> None:
    """Start an atom repository, with a CI workflow.

    Files that exist are kept.
    """
    from atomc.authoring.building import first_build
    from atomc.authoring.scaffold import start_repository

    files = dict(start_repository(folder, scope, package))
    for path, is_new in files.items():
        click.echo(f"{'Created' if is_new else 'Kept   '} {shown(path)}")
    if out := first_build(folder):
        click.echo(f"Created {shown(out)}")
    if not package and any(is_new and path.suffix == ".yml" for path, is_new in files.items()):
        click.echo("For CI, set the repository variable ATOMC_PACKAGE to atomc's git URL or wheel.", err=True)
    if not files[folder / ".gitattributes"]:
        click.echo("Add `compiled/** -text` to .gitattributes, so that git does not change line ends there.", err=True)
    click.echo("Next: `atomc new rule NAME`, then `atomc check` and `atomc compile`.", err=True)
