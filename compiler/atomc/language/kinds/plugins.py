"""Loads the packages that `atomc.toml` lists under `plugins`."""

import re
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from atomc.language.kinds.kind import Check, Kind, Plugin
from atomc.language.kinds.reader import Reader
from atomc.support.config import Config
from atomc.support.diagnostics import ConfigError, diagnose
from atomc.support.spelling import did_you_mean, nearest

GROUP = "atomc.kinds"


class LoadedPlugin(NamedTuple):
    name: str
    module: str
    plugin: Plugin


def load_plugins(config: Config) -> list[LoadedPlugin]:
    """Import only the listed plugins. Each is named by its entry point or by its distribution."""
    entry_points = sorted(metadata.entry_points(group=GROUP), key=lambda point: (point.name, point.value))
    loaded: dict[str, LoadedPlugin] = {}
    for name in config.plugins:
        wanted = [point for point in entry_points if _normalize(name) in _names(point)]
        if not wanted:
            hint = did_you_mean(nearest(name, [point.name for point in entry_points]))
            hint = hint or "install its package where atomc is installed"
            message = f"the plugin `{name}` is not installed"
            raise ConfigError(diagnose("broken-plugin", message, config.place("plugins"), hint=hint))
        for point in wanted:
            try:
                loaded[point.value] = LoadedPlugin(name, point.module, _as_plugin(point.load()))
            except (Exception, SystemExit) as error:
                message = f"the plugin `{name}` cannot be loaded: {type(error).__name__}: {error}"
                raise ConfigError(diagnose("broken-plugin", message, config.place("plugins"))) from error
    return list(loaded.values())


def _normalize(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _names(point: metadata.EntryPoint) -> set[str]:
    return {_normalize(point.name), _normalize(point.dist.name if point.dist else point.name)}


def _as_plugin(found: object) -> Plugin:
    if isinstance(found, Kind):
        return Plugin(kinds=[found])
    if not isinstance(found, Plugin) or not all(isinstance(kind, Kind) for kind in found.kinds):
        raise TypeError(f"its entry point must name an atomc.Plugin of kinds, not a {type(found).__name__}")
    if not all(isinstance(check, Check) for check in found.checks):
        raise TypeError("its `checks` must be made with atomc.Check")
    if not all(isinstance(reader, Reader) for reader in found.readers):
        raise TypeError("its `readers` must be made with atomc.Reader")
    if found.templates is not None and not Path(found.templates).is_dir():
        raise NotADirectoryError(f"its templates are not at {found.templates}")
    return found
