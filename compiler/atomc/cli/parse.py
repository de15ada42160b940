"""`atomc parse`."""

from pathlib import Path

import click

from atomc.cli.messages import print_json


@click.command("parse")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path))
def command(file: Path) -> None:
    """Print the atoms in a file as JSON.

    FILE is a .prime file, or - for standard input.
    """
    from atomc.cli.files import name_of, read_argument
    from atomc.language.syntax.parser import parse
    from atomc.support.files.encoding import decode

    document = parse(decode(read_argument(file), name_of(file)))
    print_json({"atoms": [declaration.as_json() for declaration in document.declarations]})
