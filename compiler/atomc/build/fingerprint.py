"""One digest of everything but the sources that decides what a build makes."""

import contextlib
import os
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from atomc.language.kinds.locations import TEMPLATES, kind_files, template_files
from atomc.support.config import Config
from atomc.support.files.stamps import digest, stamp
from atomc.support.resources import PACKAGE, data_folder

#: A file larger than this is told by its stamp, as reading it would cost more than it saves.
_LARGEST_READ = 1_000_000


def fingerprint(config: Config) -> str:
    settings = (config.tokenizer, config.plugins, config.verbs, config.aims, config.ceilings)
    parts = [ascii(settings), installation(), _contents(kind_files(config.root), config.root)]
    parts.append(_contents(template_files(config.root / TEMPLATES), config.root))
    if config.plugins:
        from atomc.language.kinds.plugins import load_plugins

        parts.append(ascii(sorted(config.severity)))  # Only a real build can tell a plugin's code from a slip.
        for _, module, plugin in load_plugins(config):
            parts.append(_code(module.partition(".")[0]))
            if plugin.templates is not None:
                parts.append(_contents(template_files(Path(plugin.templates)), Path(plugin.templates)))
    if config.tokenizer.startswith("hf:"):
        from atomc.models.tokens.huggingface import vocabulary

        path = vocabulary(config.tokenizer[3:])
        parts.append(_contents([path], path.parent))
    return digest(*(part.encode() for part in parts))


# Code is digested once in a process: after an edit, the code that runs is still the old one.
@cache
def installation() -> str:
    """Python, the versions of all installed packages, and atomc's own files."""
    packages: list[str] = []
    for folder in sys.path:
        with contextlib.suppress(OSError):
            packages += [name for name in os.listdir(folder) if name.endswith(".dist-info")]
    own = _contents((path for path in _files_below(PACKAGE) if path.endswith(".py")), PACKAGE)
    data = [_contents(_files_below(folder), folder) for folder in map(data_folder, ("grammars", "templates"))]
    return ascii((sys.version, sorted(packages), own, data))


@cache
def _code(package: str) -> str:
    module = sys.modules[package]
    if folders := getattr(module, "__path__", None):
        return " ".join(_contents(_files_below(folder), folder) for folder in folders)
    return _contents([module.__file__] if module.__file__ else [], "")


def _files_below(folder: str | Path) -> Iterator[str]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name != "__pycache__" and name[0] != ".")
        yield from (f"{parent}{os.sep}{name}" for name in sorted(names))


def _contents(paths: Iterable[str | Path], root: str | Path) -> str:
    parts: list[bytes] = []
    for path in map(str, paths):
        parts.append(os.fsencode(path.removeprefix(os.fspath(root))))
        with contextlib.suppress(OSError):  # Whatever needs an unreadable file will say so.
            status = os.stat(path)
            if 0 < status.st_size <= _LARGEST_READ:
                with open(path, "rb", 0) as file:
                    parts.append(file.readall())
            else:
                parts.append(b"%d" % (status.st_size and stamp(status)))
    return digest(*parts)
