"""Looking at a compiled folder as it is on disk. Nothing here writes."""

import contextlib
import os
from collections.abc import Collection, Iterable, Mapping

from atomc.language.layout import ATOM, FILES, GRAPH, INDEX, JOURNAL, MARK, STAGING
from atomc.support.files.disk import read
from atomc.support.files.stamps import UNKNOWN, has_stamp, joint_stamp

_BELOW = [f"/{name}" for name in FILES]


def atom_stamp(folder: str) -> int:
    """One stamp for all the files in an atom's folder."""
    try:
        return joint_stamp([os.lstat(folder + name) for name in _BELOW])
    except OSError:
        return UNKNOWN


def altered(out: str, stamps: Mapping[str, int]) -> list[str]:
    """The atoms whose folders no longer have these stamps. A build that changes nothing spends most time here."""
    found = []
    with contextlib.ExitStack() as stack:
        prefix, parent = f"{out}/", None
        if os.stat in os.supports_dir_fd:
            with contextlib.suppress(OSError):
                prefix, parent = "", os.open(out, os.O_RDONLY)
                stack.callback(os.close, parent)
        for atom_id, was in stamps.items():
            folder = prefix + atom_id
            try:
                if not has_stamp([os.lstat(folder + name, dir_fd=parent) for name in _BELOW], was):
                    found.append(atom_id)
            except OSError:
                found.append(atom_id)
    return found


def frame_stamp(out: str) -> int:
    """A stamp that changes with the index, with an atom's folder coming or going, and with an interrupted build."""
    try:
        names = sorted(name for name in os.listdir(out) if name[0] == "@" or name in (INDEX, STAGING))
        stamp = joint_stamp([os.lstat(f"{out}/{name}") for name in names])
    except OSError:
        return UNKNOWN
    return UNKNOWN if STAGING in names or INDEX not in names else stamp


def has_scopes(out: str) -> bool:
    return any(name[0] == "@" for name in _subfolders(out))


def folders(out: str) -> set[str]:
    """The ids for which `out` has a real folder, whoever made it."""
    return {
        f"{scope}/{name}" for scope in _subfolders(out) if scope[0] == "@" for name in _subfolders(f"{out}/{scope}")
    }


def _subfolders(path: str) -> list[str]:
    try:
        with os.scandir(path) as listing:
            return [item.name for item in listing if item.is_dir(follow_symlinks=False)]
    except OSError:
        return []


def stale(out: str, present: Iterable[str], current: Collection[str], written: Iterable[str]) -> list[str]:
    """Of the `present` folders, those that a compiler made for atoms that are gone. The rest are other people's."""
    from atomc.build.emit.index import listed_ids

    extra = sorted(atom_id for atom_id in present if atom_id not in current)
    if not extra:
        return []
    known = listed_ids((read(f"{out}/{INDEX}") or b"").decode(errors="replace")) | {*journal(out), *written}
    return [atom_id for atom_id in extra if atom_id in known or _is_marked(out, atom_id)]


def journal(out: str) -> list[str]:
    """The atoms that an interrupted build was removing."""
    return (read(f"{out}/{STAGING}/{JOURNAL}") or b"").decode(errors="replace").split("\n")


def _is_marked(out: str, atom_id: str) -> bool:
    """Whether atomc wrote these files here. A copy that someone keeps under another name is theirs."""
    for file, key, mark in ((ATOM, "id", MARK), (GRAPH, "atom", "incoming:")):
        lines = (read(f"{out}/{atom_id}/{file}") or b"").decode(errors="replace").splitlines()
        if f'{key}: "{atom_id}"' in lines and any(line.startswith(mark) for line in lines):
            return True
    return False
