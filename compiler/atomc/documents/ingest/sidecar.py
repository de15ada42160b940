"""The sidecar, `documents.json`, which records each document's folder and tree, with offsets and pages."""

import json
import os
from pathlib import Path
from typing import Any, NamedTuple

from atomc.documents.ingest.node import Node
from atomc.support import formats
from atomc.support.diagnostics import ConfigError, Place, diagnose
from atomc.support.files.disk import relative_path, shown

_STORED_FIELDS = ("id", "name", "summary", "context", "level", "start", "end", "page", "written_by")


class IngestKey(NamedTuple):
    source: str
    message_id: str | None


class IngestedDocument(NamedTuple):
    source: str
    message_id: str | None
    #: The name of the folder of its atoms, which is also in their ids.
    folder: str
    top: Node

    @property
    def key(self) -> IngestKey:
        return IngestKey(self.source, self.message_id)


class Sidecar(NamedTuple):
    #: The folder that each document's `source` is relative to.
    home: Path
    documents: list[IngestedDocument]


def load(path: Path, root: Path) -> Sidecar:
    """Read the sidecar, if there is one. `root` is the project's folder.

    Without `atomc.toml`, the root is only the working folder, so the stored home is kept while it has documents.
    """
    try:
        stored = json.loads(path.read_bytes())
        formats.refuse_newer(stored["format"], formats.INGEST_SIDECAR, Place(shown(path)))
        documents = [
            IngestedDocument(
                it["source"], it["message_id"], it["folder"], _node(it["tree"], it["source"], it["message_id"])
            )
            for it in stored["documents"]
        ]
        home = Path(os.path.normpath(path.parent.resolve() / stored["home"]))
        names = [name for it in documents for name in (it.folder, *(node.file_stem for node in it.top.walk()))]
        if any(not name or not name.replace("-", "").isalnum() for name in names):
            raise ValueError("a name in it is not one that ingest gives")
    except FileNotFoundError:
        return Sidecar(root, [])
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        hint = "delete it, and ingest all the documents again"
        raise ConfigError(diagnose("config", f"this file is damaged: {error}", Place(shown(path)), hint=hint)) from None
    return Sidecar(home if any(os.path.exists(home / it.source) for it in documents) else root, documents)


def encode(path: Path, home: Path, documents: list[IngestedDocument]) -> bytes:
    """Return the bytes of the sidecar that is to be stored at `path`."""
    rows = [
        {"source": it.source, "message_id": it.message_id, "folder": it.folder, "tree": _row(it.top)}
        for it in documents
    ]
    record = {"format": formats.INGEST_SIDECAR, "home": relative_path(home.resolve(), path.parent.resolve())}
    text = json.dumps(record | {"documents": rows}, ensure_ascii=False, indent=1)
    return f"{text}\n".encode(errors="backslashreplace")


def _row(node: Node) -> dict[str, Any]:
    row = {key: value for key in _STORED_FIELDS if (value := getattr(node, key))}
    return row | ({"children": [*map(_row, node.children)]} if node.children else {})


def _node(row: dict[str, Any], source: str, message_id: str | None) -> Node:
    children = [_node(child, source, message_id) for child in row.get("children", ())]
    return Node(
        **{key: row[key] for key in _STORED_FIELDS if key in row},
        children=children,
        source=source,
        message_id=message_id,
    )
