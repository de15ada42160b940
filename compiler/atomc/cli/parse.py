"""`atomc parse`."""

import json
from pathlib import Path

import click


@click.command("parse")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path))
def command(file: Path) -> None:
    """Print the atoms in a file as JSON.

    FILE is a .prime file, or - for standard input.
    """
    from atomc.cli.files import read_argument
    from atomc.syntax.parser import parse

    atoms = [declaration.as_json() for declaration in parse(read_argument(file)).declarations]
    click.echo(json.dumps({"atoms": atoms}, ensure_ascii=False, indent=2))
