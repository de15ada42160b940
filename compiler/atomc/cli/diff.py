"""`atomc diff`."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import click

from atomc.cli import options
from atomc.cli.messages import print_json, safe, show
from atomc.cli.progress import progress_bar
from atomc.support import config, folders

_CHANGES = {"added": "+", "removed": "-", "changed": "~"}
_MOST_NAMED = 8
#: GitHub refuses a comment of more than 65,536 characters.
_LONGEST_MARKDOWN = 60_000


@click.command("diff")
@click.argument("ref")
@click.argument("src", required=False, type=click.Path(path_type=Path))
@options.output_format("text", "json", "markdown")
@click.option("--fail-on", type=click.Choice(["breaking", "change"]), help="Exit with 1 if there is such a thing.")
@options.tokenizer
@options.jobs
def command(ref: str, src: Path | None, style: str, fail_on: str | None, **flags: Any) -> None:
    """Compare the atoms with a git revision or another folder.

    Breaking are a removed id, a changed kind, and a new requirement without a new major version.
    """
    from atomc.authoring.diff import compare

    settings = config.load(**flags)
    with progress_bar() as progress:
        diff, unread = compare(settings, folders.source_folder(settings, src), ref, progress)
    show(unread)
    if style == "json":
        print_json(diff)
    else:
        click.echo("\n".join(map(safe, _text(diff)) if style == "text" else _markdown(diff)))
    if (fail_on and diff["breaking"]) or (fail_on == "change" and any(diff[name] for name in _CHANGES)):
        raise SystemExit(1)


def _text(diff: dict[str, Any]) -> Iterator[str]:
    for name, mark in _CHANGES.items():
        for change in diff[name]:
            yield f"{mark} {change['id']} ({_about(change, str)})"
            yield from (f"    BREAKING: {reason}" for reason in change["breaking"])
            yield from (f"    {detail}" for detail in _details(change, str))
    yield from _closing(diff, str)


def _markdown(diff: dict[str, Any]) -> Iterator[str]:
    from atomc.support.text.markdown import inline_code

    def code(text: str) -> str:
        return inline_code(safe(text) or " ")

    yield "### Changes to atoms\n"
    yield from (f"{line}\n" for line in _closing(diff, code))
    changes = [(name, change) for name in _CHANGES for change in diff[name]]
    room = _LONGEST_MARKDOWN
    for at, (name, change) in enumerate(sorted(changes, key=lambda pair: not pair[1]["breaking"])):
        lines = [f"- {name.capitalize()} {code(change['id'])} ({_about(change, code)})"]
        lines += [f"  - **Breaking:** {safe(reason)}" for reason in change["breaking"]]
        lines += [f"  - {detail}" for detail in _details(change, code)]
        if (room := room - sum(len(line) + 1 for line in lines)) < 0:
            yield f"- and {len(changes) - at:,} more"
            return
        yield from lines


def _about(change: dict[str, Any], code: Callable[[str], str]) -> str:
    versions = " -> ".join(map(code, dict.fromkeys(filter(None, change["version"].values()))))
    return f"{code(change['kind'])} {versions}, tokens {change['tokens']['full']:+,}"


def _details(change: dict[str, Any], code: Callable[[str], str]) -> Iterator[str]:
    yield from change["notes"]
    lists = {
        "fields": [code(key) for key in change["fields"]],
        "edges added": [f"{edge['type']} {code(edge['target'])}" for edge in change["edges_added"]],
        "edges removed": [f"{edge['type']} {code(edge['target'])}" for edge in change["edges_removed"]],
        "used by": [f"{code(edge['source'])} ({edge['type']})" for edge in change["dependents"]],
    }
    yield from (f"{title}: {_some(names)}" for title, names in lists.items() if names)


def _closing(diff: dict[str, Any], code: Callable[[str], str]) -> Iterator[str]:
    if not any(diff[name] for name in _CHANGES):
        yield f"No atom differs from {code(diff['ref'])}."
        return
    breaking = sum(bool(change["breaking"]) for name in _CHANGES for change in diff[name])
    counts = ", ".join(f"{len(diff[name]):,} {name}" for name in _CHANGES)
    yield f"Against {code(diff['ref'])}: {counts}; {breaking:,} breaking."
    levels = (f"{level} {it['after']:,} ({it['after'] - it['before']:+,})" for level, it in diff["tokens"].items())
    yield f"Tokens: {', '.join(levels)}."
    if diff["affected"]:
        yield f"Affected through requirements: {_some([*map(code, diff['affected'])])}."


def _some(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more
