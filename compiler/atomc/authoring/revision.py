"""Finds the earlier sources that `diff` compares with: in another folder, or at a git revision."""

import contextlib
import os
import posixpath
import subprocess
from pathlib import Path

from atomc.build.sources import scan
from atomc.language.layout import INDEX, SUFFIX
from atomc.support import config, folders
from atomc.support.diagnostics import ConfigError, config_error

_SYMLINK_MODE = b"120000"


def earlier_sources(ref: str, root: Path, src: Path, scratch: Path) -> Path:
    """Return the folder with the sources of `ref`. A git revision is extracted into the empty folder `scratch`."""
    found = _git(src, "rev-parse", "--show-toplevel")
    top = Path(os.fsdecode(found.rstrip(b"\n"))) if found else None
    tree = top and _git(top, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{tree}}")
    if top and tree:
        _check_out(top, tree.strip().decode(), scratch)
        same = scratch / src.resolve().relative_to(top)
        # The folder may have had another name then.
        if not (same.is_dir() and scan(same).stamps) and root.resolve().is_relative_to(top):
            same = _sources_of(scratch / root.resolve().relative_to(top)) or same
        same.mkdir(parents=True, exist_ok=True)
        return same
    if ref and Path(ref).is_dir():
        if (Path(ref) / INDEX).exists():
            raise config_error(f"{ref} is a compiled folder", hint="name a folder of sources")
        return _sources_of(Path(ref)) or Path(ref)
    hint = "a shallow clone may lack it: fetch it first" if top else None
    hint = "name one revision, such as `$(git merge-base main HEAD)`" if ".." in ref.lstrip("./") else hint
    raise config_error(
        f"`{ref}` is neither a folder nor a revision of a git repository that holds the sources", hint=hint
    )


def _sources_of(project: Path) -> Path | None:
    settings = config.Config(project)
    with contextlib.suppress(ConfigError):
        settings = config.load(project) if (project / config.FILE_NAME).is_file() else settings
    return folder if (folder := folders.default_source(settings)).is_dir() else None


def _check_out(top: Path, tree: str, scratch: Path) -> None:
    """Extract only the sources, settings and symbolic links of a git tree, because a repository may be large."""
    blobs: dict[str, bytes] = {}
    links: dict[str, bytes] = {}
    for line in (_git(top, "ls-tree", "-r", "-z", tree) or b"").split(b"\0")[:-1]:
        header, _, path = line.partition(b"\t")
        mode, kind, digest = header.split()
        if kind == b"blob" and b".." not in path.split(b"/"):
            (links if mode == _SYMLINK_MODE else blobs)[os.fsdecode(path)] = digest
    targets = {
        name: posixpath.normpath(posixpath.join(posixpath.dirname(name), os.fsdecode(target)))
        for name, target in _contents(top, links).items()
    }
    linked = {target for name, target in targets.items() if name.lower().endswith(SUFFIX)}
    wanted = {
        name: it for name, it in blobs.items() if name.lower().endswith((SUFFIX, config.FILE_NAME)) or name in linked
    }
    for name in (*wanted, *links):
        (scratch / name).parent.mkdir(parents=True, exist_ok=True)
    for name, data in _contents(top, wanted).items():
        (scratch / name).write_bytes(data)
    for name, target in targets.items():
        # A target outside the repository has no history, so its current content is used.
        with contextlib.suppress(OSError, ValueError):
            (scratch / name).symlink_to((top if target.startswith("..") else scratch) / target)


def _contents(top: Path, blobs: dict[str, bytes]) -> dict[str, bytes]:
    stream = _git(top, "cat-file", "--batch", stdin=b"".join(digest + b"\n" for digest in blobs.values())) or b""
    contents, at = {}, 0
    for name in blobs:
        start = stream.find(b"\n", at) + 1
        if not (size := stream[at:start].strip().rpartition(b" ")[2]).isdigit():
            raise config_error(f"git cannot read {name} at that revision")
        contents[name], at = stream[start : start + int(size)], start + int(size) + 1
    return contents


def _git(folder: Path, *arguments: str, stdin: bytes = b"") -> bytes | None:
    # A git hook runs with GIT_DIR set, which would make git treat `folder` as the root of the working tree.
    environment = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE")}
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, input=stdin, capture_output=True, env=environment)
    except OSError:
        return None
    return None if done.returncode else done.stdout
