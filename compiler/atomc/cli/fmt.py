"""`atomc fmt`."""

import sys
from collections.abc import Iterator
from pathlib import Path

import click

from atomc.cli.messages import counted, show
from atomc.support import config
from atomc.support.diagnostics import AtomcError, Diagnostic
from atomc.support.files.disk import shown


@click.command("fmt")
@click.argument("paths", metavar="[SRC]...", nargs=-1, type=click.Path(exists=True, allow_dash=True, path_type=Path))
@click.option("--check", is_flag=True, help="Write nothing; name the files that would change, and fail if any would.")
@click.option("--diff", is_flag=True, help="As --check, but show the changes.")
def command(paths: tuple[Path, ...], check: bool, diff: bool) -> None:
    """Put atoms into the canonical layout.

    SRC is a folder, files, or - to format standard input to standard output.
    """
    from atomc.authoring.fmt import formatted, save
    from atomc.cli.files import STDIN, name_of, read_argument

    problems: list[Diagnostic] = []
    changed = same = 0
    for path in dict.fromkeys(_files(paths, problems)):
        name = name_of(path)
        try:
            before = read_argument(path)
            after = formatted(before, name)
            if name == STDIN and not (check or diff):
                sys.stdout.buffer.write(after)
            elif after != before and (check or diff):
                click.echo(_difference(before, after, name) if diff else f"Would reformat {name}\n", nl=False)
            elif after != before:
                save(path, after)
        except AtomcError as error:
            problems += error.diagnostics
        else:
            changed, same = changed + (after != before), same + (after == before)
    show(problems)
    done = "would be reformatted" if check or diff else "reformatted"
    failed = f", {len(problems):,} failed" if problems else ""
    click.echo(f"{counted(changed, 'file')} {done}, {same:,} unchanged{failed}.", err=True)
    if problems or (changed and (check or diff)):
        raise SystemExit(1)


def _files(named: tuple[Path, ...], problems: list[Diagnostic]) -> Iterator[Path]:
    from atomc.build.report import prefix_paths
    from atomc.build.sources import scan
    from atomc.support import folders

    for path in named or [folders.source_folder(config.load(), None)]:
        if path.is_dir():
            sources = scan(path)
            problems += prefix_paths(sources.problems, shown(path))
            yield from (path / name for name in sources.stamps)
        else:
            yield path


def _difference(before: bytes, after: bytes, name: str) -> str:
    import difflib
    import re

    from atomc.support.files.encoding import decode

    old, new = (re.findall(r".*\n|.+", decode(data, name).text) for data in (before, after))
    lines = difflib.unified_diff(old, new, name, name)
    text = "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)
    return text or f"{name}: only the encoding or the line ends would change\n"
