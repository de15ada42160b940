"""The sources as they were: in another folder, or at a git revision."""

import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

from atomc import config
from atomc.build import paths
from atomc.build.sources import is_source
from atomc.diagnostics import ConfigError, diagnose
from atomc.emit.layout import INDEX


def earlier_sources(ref: str, src: Path, scratch: Path) -> Path:
    """The folder that has the sources of `ref`. For a revision, they are put into the empty folder `scratch`."""
    folder = Path(ref)
    is_revision = _is_revision(ref, src)
    if ref and folder.is_dir() and not is_revision:
        if (folder / INDEX).exists():
            raise _usage(f"{ref} is a compiled folder", "name a folder of sources")
        settings = config.load(folder) if (folder / config.FILE_NAME).is_file() else config.Config(folder)
        inner = paths.default_source(settings)
        return inner if inner.is_dir() else folder
    if not is_revision:
        hint = "a shallow clone may lack it: fetch it first" if _git(src, "rev-parse") is not None else None
        raise _usage(f"`{ref}` is neither a folder nor a revision of a git repository that holds the sources", hint)
    listed = (_git(src, "ls-tree", "-r", "-z", "--name-only", "--end-of-options", ref) or b"").split(b"\0")
    names = [name for name in listed if b"\n" not in name and is_source(os.fsdecode(name))]
    requests = b"".join(b"%b:./%b\n" % (os.fsencode(ref), name) for name in names)
    contents = _git(src, "cat-file", "--batch", "--follow-symlinks", feed=requests)
    if contents is None:
        raise _usage(f"git cannot read the sources at `{ref}`")
    for name, data in zip(names, _objects(contents), strict=True):
        if data is not None:
            path = scratch / os.fsdecode(name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
    return scratch


def _is_revision(ref: str, src: Path) -> bool:
    return _git(src, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{tree}}") is not None


def _git(folder: Path, *arguments: str, feed: bytes = b"") -> bytes | None:
    # A hook runs with GIT_DIR set, which would make git take `folder` for the top of the working tree.
    environment = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE")}
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, input=feed, capture_output=True, env=environment)
    except OSError:
        return None
    return None if done.returncode else done.stdout


def _objects(stream: bytes) -> Iterator[bytes | None]:
    """The answers of `git cat-file --batch`: a file's bytes, or None for a link that leads nowhere."""
    at = 0
    while at < len(stream):
        start = stream.index(b"\n", at) + 1
        header = stream[at:start].split()
        at = start + int(header[-1]) + 1 if header[-1].isdigit() else start
        yield stream[start : at - 1] if header[-1].isdigit() and header[-2] == b"blob" else None


def _usage(message: str, hint: str | None = None) -> ConfigError:
    return ConfigError(diagnose("config", message, hint=hint))
