"""The kinds of one project: built in, then from plugins, then from its own files."""

from pathlib import Path
from typing import NamedTuple

from atomc.language.kinds import builtin
from atomc.language.kinds.kind import Check, Kind, Plugin
from atomc.language.kinds.locations import TEMPLATES, kind_files
from atomc.support.codes import SEVERITIES
from atomc.support.config import Config
from atomc.support.diagnostics import ConfigError, Diagnostic, Place, config_error, diagnose
from atomc.support.files.disk import shown
from atomc.support.resources import data_folder
from atomc.support.spelling import did_you_mean, nearest

BUILT_IN = "built-in"
#: Stands for every kind that nothing declares. With no fields to choose by, core takes them as they come.
UNDECLARED = Kind("undeclared", claim=("claim", "statement", "definition", "meaning", "summary"), core=("*",))


class Registered(NamedTuple):
    kind: Kind
    #: `built-in`, `plugin NAME`, or the kind file's path in the project.
    origin: str


class Registry:
    """A later source of kinds or templates shadows an earlier one, but two of one rank may not clash."""

    def __init__(self, config: Config) -> None:
        self.kinds: dict[str, Registered] = {}
        #: The checks of plugins by code, each with its origin.
        self.checks: dict[str, tuple[Check, str]] = {}
        #: Folders of templates, each with the prefix by which messages name its files. The last wins.
        self.template_folders: list[tuple[Path, str]] = [(data_folder("templates"), "atomc/templates/")]
        self._register(builtin.PLUGIN, BUILT_IN)
        if config.plugins:
            self._add_plugins(config)
        self._add_files(config.root)
        self.template_folders.append((config.root / TEMPLATES, "templates/"))

    def get(self, name: str) -> Registered:
        return self.kinds.get(name) or Registered(UNDECLARED, BUILT_IN)

    def named(self, name: str) -> Registered:
        """A kind that a user asks for by name, and which must exist."""
        if name not in self.kinds:
            hint = did_you_mean(nearest(name, self.kinds)) or "`atomc kinds` lists them"
            raise config_error(f"unknown kind `{name}`", hint=hint)
        return self.kinds[name]

    def _register(self, plugin: Plugin, origin: str) -> None:
        self.kinds |= {kind.name: Registered(kind, origin) for kind in plugin.kinds}
        self.checks |= {check.code: (check, origin) for check in plugin.checks}
        if plugin.templates is not None:
            self.template_folders.append((Path(plugin.templates), f"{origin}: "))

    def _add_plugins(self, config: Config) -> None:
        from atomc.language.kinds.plugins import load_plugins

        for name, _, plugin in load_plugins(config):
            for kind in plugin.kinds:
                if (other := self.get(kind.name).origin) != BUILT_IN:
                    message = f"the kind `{kind.name}` is declared by both plugin {name} and {other}"
                    raise ConfigError(diagnose("broken-plugin", message, config.place("plugins")))
            if taken := sorted({check.code for check in plugin.checks} & self.checks.keys()):
                message = f"the code `{taken[0]}` is declared by both plugin {name} and {self.checks[taken[0]][1]}"
                raise ConfigError(diagnose("broken-plugin", message, config.place("plugins")))
            self._register(plugin, f"plugin {name}")
        codes = {*SEVERITIES, *self.checks}
        for code in sorted(config.severity.keys() - codes):
            raise config.error(f"severity.{code}", f"unknown code `{code}`", did_you_mean(nearest(code, codes)))

    def _add_files(self, root: Path) -> None:
        problems: list[Diagnostic] = []
        for path in kind_files(root):
            from atomc.language.kinds.files import read_kind

            try:
                kind = read_kind(path)
            except ConfigError as error:
                problems += error.diagnostics
                continue
            if (other := self.get(kind.name).origin).startswith("kinds/"):
                problems.append(diagnose("config", f"{other} declares `{kind.name}` too", Place(shown(path))))
            self._register(Plugin(kinds=[kind]), f"kinds/{path.name}")
        if problems:
            raise ConfigError(*problems)
