"""Finding git's ignore files and applying them in git's order. `pathspec` compiles their patterns."""

import contextlib
import os
import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple


class _Rule(NamedTuple):
    regex: re.Pattern[str]
    is_negated: bool
    is_for_folders: bool
    #: The absolute path of the folder that the pattern is relative to, with a trailing `/`.
    base: str


class IgnoreRules(NamedTuple):
    """The ignore rules in force in one folder of a walk."""

    #: The absolute path of the walk's top folder, with a trailing `/`.
    top: str
    #: From the lowest precedence to the highest.
    rules: tuple[_Rule, ...] = ()

    @classmethod
    def above(cls, folder: Path) -> "IgnoreRules":
        """Read the rules of a folder's parents: up to the repository's top, or all of them if there is none."""
        real = folder.resolve()
        rules: tuple[_Rule, ...] = ()
        for parent in reversed(real.parents):
            with contextlib.suppress(OSError):
                rules = cls(_with_slash(parent), rules).entering(str(parent), "").rules
        return cls(_with_slash(real), rules)

    def entering(self, folder: str, prefix: str) -> "IgnoreRules":
        """Add the rules of `folder`, which is at `prefix` in the walk. A repository inherits none from outside."""
        base, inherited = self.top + prefix, self.rules
        if os.path.exists(git := Path(folder, ".git")):
            inherited = tuple(_read(_common_folder(git) / "info" / "exclude", base))
        return self._replace(rules=(*inherited, *_read(Path(folder, ".gitignore"), base)))

    def ignores(self, name: str, is_folder: bool) -> bool:
        """Return whether the last rule that matches `name`, a path from the walk's top, ignores it."""
        path = self.top + name
        for rule in reversed(self.rules):
            match = rule.regex.search(path[len(rule.base) :])
            # pathspec captures a group when only a parent folder matches. The walk has already decided on parents.
            if match and not match.lastindex and (is_folder or not rule.is_for_folders):
                return not rule.is_negated
        return False


def _read(file: Path, base: str) -> Iterator[_Rule]:
    """Yield the rules of an ignore file, if it exists. As in git, an invalid pattern matches nothing."""
    if not os.path.isfile(file):
        return
    from pathspec import GitIgnoreSpec

    try:
        lines = file.read_text("utf-8-sig", "surrogateescape").split("\n")
    except OSError as error:
        raise OSError(error.errno, f"{file.name}: {error.strerror}") from None
    for line in lines:
        is_for_folders = line.rstrip(" ").endswith("/")
        with contextlib.suppress(ValueError, re.error), warnings.catch_warnings(action="ignore"):
            for pattern in GitIgnoreSpec.from_lines([line.rstrip(" ")[:-1] if is_for_folders else line]).patterns:
                if pattern.regex:
                    yield _Rule(pattern.regex, not pattern.include, is_for_folders, base)


def _common_folder(git: Path) -> Path:
    """Return the folder that holds `info/exclude`. In a submodule or a worktree, `.git` is a file that points to it."""
    if os.path.isfile(git):
        git = git.parent / os.fsdecode(git.read_bytes()).removeprefix("gitdir:").strip()
    if os.path.isfile(git / "commondir"):
        git /= os.fsdecode((git / "commondir").read_bytes()).strip()
    return git


def _with_slash(folder: Path) -> str:
    return folder.as_posix().removesuffix("/") + "/"
