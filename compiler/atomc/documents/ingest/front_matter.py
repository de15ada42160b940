"""Reading the name, description and globs in the front matter of a skill, a Cursor rule or other Markdown."""

import contextlib
import re
import tomllib
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import yaml

from atomc.documents.ingest.normalization import printable
from atomc.support.text.blocks import FRONT_MATTER, TOML_FRONT_MATTER

# A comma inside braces belongs to its glob, as in `*.{ts,tsx}`.
_GLOB = re.compile(r"(?:\{[^{}]*\}|[^,])+")
_ENTRY = re.compile(r"(?m)^([\w-]+)[ \t]*:(.*(?:\n[ \t-].*|\n(?=\n[ \t]))*)")
#: Agents apply a file of one of these names, or a rule in one of these folders, only to the folder that has it.
_INSTRUCTION_FILES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
_RULE_FOLDERS = (".cursor", ".claude", ".windsurf")


class FrontMatter(NamedTuple):
    name: str = ""
    description: str = ""
    globs: tuple[str, ...] = ()
    always_applies: bool = False


def front_matter(text: str) -> FrontMatter:
    found = FRONT_MATTER.match(text)
    values = {key: _value(entry) for key, entry in _ENTRY.findall(found[1])} if found else {}
    if found := TOML_FRONT_MATTER.match(text):
        with contextlib.suppress(ValueError, RecursionError):
            values = tomllib.loads(found[1])
    name, description = _text(values.get("name") or values.get("title")), _text(values.get("description"))
    given = values.get("globs") or values.get("paths") or values.get("applyTo") or []
    globs = given if isinstance(given, list) else _GLOB.findall(_text(given).strip("[]"))
    bare = tuple(filter(None, (_text(glob).strip("\"'") for glob in globs)))
    return FrontMatter(name, description, bare, str(values.get("alwaysApply")).strip().lower() == "true")


def within_its_folder(about: FrontMatter, source: str) -> FrontMatter:
    """Limit the globs of a rule file in a subfolder to that folder. One that always applies does so only there."""
    path = PurePosixPath(source)
    parts = path.parent.parts
    hidden = next((at for at, part in enumerate(parts) if part in _RULE_FOLDERS), len(parts))
    is_instructions = path.name in _INSTRUCTION_FILES
    is_rule = parts[hidden + 1 : hidden + 2] == ("rules",)
    if not hidden or not (is_instructions or is_rule) or path.is_absolute() or parts[0].startswith("."):
        return about
    if about.globs and not is_rule:
        return about  # No agent defines globs in such a file, so they stay as their author wrote them.
    folder = re.sub(r"[][*?]", r"\\\g<0>", "/".join(parts[:hidden]))
    globs = [f"{folder}/{glob.lstrip('/')}" if "/" in glob else f"{folder}/**/{glob}" for glob in about.globs]
    if about.always_applies or not is_rule:
        globs = [f"{folder}/**"]
    return about._replace(globs=tuple(globs), always_applies=False)


def _value(entry: str) -> Any:
    """Parse one key's value as YAML, or else as plain text: Cursor writes `globs: *.ts`, which is not YAML."""
    with contextlib.suppress(yaml.YAMLError, RecursionError, TypeError):
        value = yaml.load(f"key:{entry}", yaml.BaseLoader)["key"]
        if not isinstance(value, dict):
            return value
    items = re.findall(r"(?m)^[ \t]*- +(.*)", entry)
    return items or entry


def _text(value: Any) -> str:
    return " ".join(printable(value).split()) if isinstance(value, str) else ""
