"""`--tree`: the browsable form, with a Markdown page for each node."""

import contextlib
import json
import re
from pathlib import Path
from typing import Any
from urllib.parse import quote

from atomc.documents.ingest.node import Node
from atomc.documents.ingest.normalization import printable
from atomc.support import formats
from atomc.support.diagnostics import ConfigError, Place, diagnose
from atomc.support.files import atomic
from atomc.support.files.disk import shown, writing
from atomc.support.rendering import render
from atomc.support.text.markdown import as_label, closed

HIERARCHY = "hierarchy.json"


def earlier_pages(folder: Path) -> set[str]:
    """The pages of the tree that is in a folder. Raises `ConfigError` if a new tree would overwrite something else."""
    path = folder / HIERARCHY
    if not path.exists() and not (folder / "index.md").exists():
        return set()
    try:
        stored = json.loads(path.read_bytes())
        formats.refuse_newer(stored["format"], formats.TREE, Place(shown(path)))
        pages = {f"content/L{node['level']}/{name.partition('/')[2]}.md" for name, node in stored["nodes"].items()}
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        message = f"{shown(folder)} has an index.md or a {HIERARCHY} that is not a tree of atomc's"
        raise ConfigError(diagnose("config", message, hint="choose another folder for `--tree`")) from None
    return {page for page in pages if re.fullmatch(r"content/L\d+/[\w-]+\.md", page)}


def write_tree(folder: Path, root: Node) -> None:
    nodes = list(root.walk())
    parents = {child.id: node for node in nodes for child in node.children}
    hierarchy = {
        "format": formats.TREE,
        "root": root.id,
        "nodes": {it.id: _entry(it, parents.get(it.id)) for it in nodes},
    }
    with writing(folder):
        # In this order, the hierarchy on disk names every page there is, wherever a kill comes.
        for page in earlier_pages(folder) - {*map(_page, nodes)}:
            if not ((folder / page).parent.is_symlink() or (folder / "content").is_symlink()):
                (folder / page).unlink(missing_ok=True)
                with contextlib.suppress(OSError):
                    (folder / page).parent.rmdir()
        text = json.dumps(hierarchy, ensure_ascii=False, indent=2) + "\n"
        atomic.update(folder / HIERARCHY, text.encode(errors="backslashreplace"))
        for node in nodes:
            atomic.update(folder / _page(node), _markdown(node, parents.get(node.id), "../../"))
        atomic.update(folder / "index.md", _markdown(root, None, ""))


def _page(node: Node) -> str:
    return f"content/L{node.level}/{node.file_stem}.md"


def _entry(node: Node, parent: Node | None) -> dict[str, Any]:
    entry = {"level": node.level, "parent": parent and parent.id, "children": [child.id for child in node.children]}
    entry |= {"name": node.name, "summary": node.summary, "context": node.context}
    if not node.children:
        entry |= {"source": node.source, "start": node.start, "end": node.end, "text": node.text}
    return entry | {key: it for key in ("page", "message_id", "rewrite", "written_by") if (it := getattr(node, key))}


def _markdown(node: Node, parent: Node | None, to_top: str) -> bytes:
    def link(other: Node) -> str:
        return f"[{as_label(other.summary)}]({to_top}{quote(_page(other))})"

    text = closed(f"{node.continues}\n{printable(node.text)}".strip("\n"))
    return render("tree/node.md.j2", node=node, parent=parent, link=link, text=text).encode(errors="replace")
