"""A program that was written against a release keeps working: no line of `public.txt` may go."""

import dataclasses
import inspect
import json
import os
from pathlib import Path

import click

import atomc
from atomc.cli import COMMANDS, main
from atomc.language.kinds.builtin import PLUGIN
from atomc.support.codes import SEVERITIES
from atomc.support.config import SETTINGS

PUBLIC = Path(__file__).with_name("public.txt")
#: These two show the compiler more than they promise to plugins.
ONLY = {
    "Atom": ["id", "kind", "name", "version", "fields", "edges", "deprecated", "successor"],
    "Diagnostic": [*atomc.Diagnostic._fields, "as_json"],
}
#: Users make these. They only receive the other classes.
MADE = ("Check", "Finding", "Kind", "Plugin", "Projections")


def parameters(name, function):
    """A new required parameter changes the first line, and a new optional one only adds a line."""
    found = [it for it in inspect.signature(function).parameters.values() if it.name != "self"]
    yield f"{name}({', '.join(it.name for it in found if it.default is it.empty)})"
    for at, it in enumerate(found):
        place = "by name" if it.kind is it.KEYWORD_ONLY else f"at {at}"
        yield from [f"{name} takes {it.name}={it.default!r} {place}"] * (it.default is not it.empty)


def members(name, value, sample):
    fields = [it.name for it in dataclasses.fields(value)] if dataclasses.is_dataclass(value) else []
    own = [key for key in (*vars(value), *fields) if not key.startswith("_")]
    for key in ONLY.get(name, own):
        assert hasattr(sample if name == "Atom" else value, key) or key in fields
        member = getattr(value, key, None)
        yield from parameters(f"{name}.{key}", member) if inspect.isfunction(member) else [f"{name}.{key}"]


def python_api():
    [sample] = atomc.parse('rule A { id: "@t/a" }')
    for name in atomc.__all__:
        value = getattr(atomc, name)
        if inspect.isfunction(value) or name in MADE:
            yield from parameters(name, value)
        if inspect.isclass(value):
            yield f"{name} is a class" + f" of {value.__base__.__name__}" * issubclass(value, Exception)
            yield from members(name, value, sample)


def commands():
    for name in COMMANDS:
        found = main.get_command(None, name).params
        yield f"atomc {name} needs ({', '.join(it.opts[-1] for it in found if it.required)})"
        for at, it in enumerate(found):
            for flag in it.opts + it.secondary_opts if isinstance(it, click.Option) else [f"argument {at}"]:
                yield from (f"atomc {name} {flag} {choice}".strip() for choice in getattr(it.type, "choices", [""]))


def mcp_tools():
    """`test_server.py` holds this snapshot to what the server really lists."""
    for tool in json.loads((PUBLIC.parent / "snapshots/mcp-tools.json").read_bytes()):
        schema = tool["input_schema"]
        yield f"tool {tool['name']}({', '.join(schema.get('required', ()))})"
        yield from (f"tool {tool['name']} takes {key}" for key in schema["properties"])


def test_nothing_public_goes_and_nothing_becomes_public_by_accident():
    names = {"setting": SETTINGS, "code": SEVERITIES, "kind": [kind.name for kind in PLUGIN.kinds]}
    now = {*python_api(), *commands(), *mcp_tools()}
    now |= {f"{what} {name}" for what, group in names.items() for name in group if not name.startswith("severity.")}
    promised = set(PUBLIC.read_text().splitlines())
    if os.environ.get("UPDATE_SNAPSHOTS"):
        promised |= now
        PUBLIC.write_text("".join(f"{line}\n" for line in sorted(promised)))
    assert sorted(promised - now) == [], "a release has promised these"
    assert sorted(now - promised) == [], "if these are to last for ever, add them with UPDATE_SNAPSHOTS=1"
