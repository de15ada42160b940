"""Finding the file that a directive names, and refusing one whose text must not be copied into atoms."""

import contextlib
import os
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import yaml

from atomc.documents.includes.directives import Convention
from atomc.documents.includes.selection import IncludeError
from atomc.support.files.gitignore import IgnoreRules

#: Other hidden files and folders often hold secrets.
_ALLOWED_HIDDEN = (".github", ".snippets")
_PRIVATE_KEY = re.compile(r"(?i).*\.(?:pem|key|p12|pfx)|id_(?:rsa|dsa|ecdsa|ed25519)")
#: An Antora resource, such as `module:example$file.rb`, or the attribute that stands for its folder.
_ANTORA = re.compile(r"(?:([\w.-]+):)?(example|partial|page|attachment)\$(.+)|\{(example|partial)sdir\}/(.+)")


class MissingError(IncludeError):
    """Raised when no file has the name that a directive gives."""


class ProjectFiles:
    def __init__(self, root: Path) -> None:
        self._root = Path(os.path.realpath(root))
        self._rules = cache(self._rules_in)
        self._snippet_folders = cache(_snippet_folders)

    def find(self, target: str, convention: Convention, including: Path, document: Path) -> Path:
        """Return the real path of a target of the file `including`, which is `document` or is included in it."""
        if re.match(r"[A-Za-z]+://", target):
            raise IncludeError("it is a URL, and nothing is fetched")
        is_inside = False
        for candidate in self._candidates(target.replace("\0", "?"), convention, including, document):
            named, real = Path(os.path.normpath(candidate)), Path(os.path.realpath(candidate))
            if real.is_relative_to(self._root):
                is_inside = True
                if os.path.isfile(real):
                    self._check(real)
                    if named != real and named.is_relative_to(self._root):
                        self._check(named)
                    return real
            elif os.path.lexists(candidate) and named.is_relative_to(self._root):
                raise IncludeError("it is a link to a file outside the project")
        raise MissingError("there is no such file") if is_inside else IncludeError("it is outside the project")

    def _candidates(self, target: str, convention: Convention, including: Path, document: Path) -> Iterator[Path]:
        above = [folder for folder in document.parents if folder.is_relative_to(self._root)] or [document.parent]
        if convention == "asciidoc":
            if found := _ANTORA.fullmatch(target):
                family, name = f"{found[2] or found[4]}s", found[3] or found[5]
                modules = [it.parent for it in including.parents if it.name in ("pages", "partials", "examples")]
                for module in modules or [including.parent]:
                    yield (module.parent / found[1] if found[1] else module) / family / name
            yield including.parent / target.replace("{docdir}", str(document.parent))
        elif convention == "sphinx" and target.startswith("/"):
            # The path is from the folder of `conf.py`.
            sources = [folder for folder in above if os.path.isfile(folder / "conf.py")]
            yield from (folder / target.lstrip("/") for folder in sources[:1] or above)
        elif convention == "sphinx":
            yield from (document.parent / target, including.parent / target)
        else:
            configured = [base for folder in above for base in self._snippet_folders(folder)]
            yield from (folder / target for folder in (*configured, including.parent, *above))

    def _check(self, path: Path) -> None:
        parts = path.relative_to(self._root).parts
        if any(part.startswith(".") and part not in _ALLOWED_HIDDEN for part in parts):
            raise IncludeError("it is hidden, and may hold secrets")
        if _PRIVATE_KEY.fullmatch(path.name):
            raise IncludeError("it is named like a private key")
        for depth in range(len(parts)):
            if self._rules(parts[:depth]).ignores("/".join(parts[: depth + 1]), depth + 1 < len(parts)):
                raise IncludeError("git ignores it")

    def _rules_in(self, parts: tuple[str, ...]) -> IgnoreRules:
        inherited = self._rules(parts[:-1]) if parts else IgnoreRules.above(self._root)
        return inherited.entering(str(self._root.joinpath(*parts)), "".join(f"{part}/" for part in parts))


def _snippet_folders(folder: Path) -> list[Path]:
    """Return the `base_path` of snippets in a folder's `mkdocs.yml` and then the folder, if it has that file."""
    if not os.path.isfile(file := folder / "mkdocs.yml"):
        return []
    paths: list[object] = []
    with contextlib.suppress(OSError, yaml.YAMLError, RecursionError, LookupError, TypeError):
        extensions = yaml.load(file.read_bytes(), yaml.BaseLoader)["markdown_extensions"]
        for extension in [extensions] if isinstance(extensions, dict) else extensions:
            if isinstance(extension, dict) and "pymdownx.snippets" in extension:
                given = extension["pymdownx.snippets"]["base_path"]
                paths = given if isinstance(given, list) else [given]
    return [*(folder / path for path in paths if isinstance(path, str) and "\0" not in path), folder]
