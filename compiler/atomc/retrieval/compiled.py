"""Reading a compiled folder. Nothing outside it is ever opened, whatever its files say or link to."""

import contextlib
import json
import os
import xml.etree.ElementTree as ElementTree
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from atomc.language.entry import LEVELS, TO_AVOID, cluster_of
from atomc.language.ids import id_fault
from atomc.language.layout import ATOM, CHUNKS, GRAPH, INDEX
from atomc.language.links import CONDITIONAL, MUST_AVOID, MUST_INCLUDE, SUPERSEDED_BY
from atomc.support import formats
from atomc.support.diagnostics import AtomcError, ConfigError, Place, diagnose
from atomc.support.files.disk import shown
from atomc.support.files.stamps import UNKNOWN, joint_stamp

# Every value stays text, which is quicker, and spares `no` from becoming False.
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_AGAIN = "run `atomc compile`"


class Listing(NamedTuple):
    """What `_index.xml` says."""

    #: The attributes of its root, such as `tokenizer` and `core_ceiling`.
    about: dict[str, str]
    #: Each atom's line of text, by id. A deprecated atom has none.
    claims: dict[str, str]
    #: Each active atom's kind, by id.
    kinds: dict[str, str]

    @property
    def tokenizer(self) -> str:
        """Its name without the hash, or "" for a folder of the Skill Wiki toolchain."""
        return self.about.get("tokenizer", "").partition("@sha256")[0]

    @property
    def total_tokens(self) -> int:
        return int(self.about.get("total_tokens", "0"))

    def lines(self) -> dict[str, str]:
        """Each active atom's `Card.line`, by id, without reading its card."""
        return {atom_id: _line(kind, self.claims[atom_id]) for atom_id, kind in sorted(self.kinds.items())}


class Card(NamedTuple):
    """What `atom.yaml` says."""

    id: str
    kind: str
    name: str
    version: str
    claim: str
    description: str
    domains: list[str]
    tags: list[str]
    globs: list[str]
    #: The counts of summary, core and full.
    tokens: list[int]
    #: Its edges and the members of its contract, as [verb, target].
    links: list[list[str]]
    #: The cases of `conditionally-required`, as [conditions, targets].
    cases: list[list[list[str]]]
    is_deprecated: bool
    successor: str
    attribution: str

    def as_text(self) -> str:
        """As a store keeps it: by name, so that a later release can add a field that has a default."""
        return json.dumps(self._asdict())

    @classmethod
    def from_text(cls, text: str) -> "Card":
        return cls(**json.loads(text))

    @property
    def cluster(self) -> str:
        return cluster_of(self.domains, self.tags)

    @property
    def line(self) -> str:
        """The claim, as it must read in a list, where no heading or kind stands beside it."""
        warning = f"Deprecated{self.successor and f' for {self.successor}'}: " * self.is_deprecated
        return warning + _line(self.kind, self.claim)

    def labels(self) -> set[str]:
        """What filters match, such as `kind:rule`."""
        groups = {"kind": [self.kind], "domain": self.domains, "tag": self.tags}
        return {f"{key}:{value}".casefold() for key, values in groups.items() for value in values}

    def all_links(self) -> list[list[str]]:
        """`links`, and then those to its successor and to what it requires under conditions."""
        cases = [[f"required when {' or '.join(when)}", it] for when, targets in self.cases for it in targets]
        return [*self.links, *[[SUPERSEDED_BY, self.successor]] * bool(self.successor), *cases]

    def targets(self, *verbs: str) -> list[str]:
        return [target for verb, target in self.links if verb in verbs]


class CompiledFolder:
    def __init__(self, folder: Path) -> None:
        if not (folder / INDEX).is_file():
            message = f"there is no compiled corpus in {shown(folder)}"
            raise ConfigError(diagnose("config", message, hint=f"{_AGAIN}, or name its folder with `--dir`"))
        self.path = folder
        self._real = os.path.realpath(folder)

    def listing(self) -> Listing:
        try:
            root = ElementTree.fromstring(self._read(INDEX))
        except ElementTree.ParseError as error:
            raise self._damaged(INDEX, str(error), error.position[0]) from None
        if (found := root.get("atomc_format", "1")).isdecimal():
            formats.refuse_newer(int(found[:9]), formats.COMPILED_FOLDER, Place(shown(self.path / INDEX)))
        claims = {atom.get("id", ""): " ".join((atom.text or "").split()) for atom in root.iter("atom")}
        if unsafe := next((f"the id `{atom_id}` {fault}" for atom_id in claims if (fault := id_fault(atom_id))), None):
            raise self._damaged(INDEX, unsafe)
        kinds = {atom.get("id", ""): atom.get("kind", "") for atom in root.iterfind("cluster/atom")}
        return Listing(dict(root.attrib), claims, kinds)

    def stamp(self, atom_id: str) -> int:
        """Changes with the files that `card` and `text` read for a search."""
        with contextlib.suppress(OSError):
            return joint_stamp([os.stat(f"{self._real}/{atom_id}/{name}") for name in (ATOM, f"{CHUNKS}/full.md")])
        return UNKNOWN

    def text(self, atom_id: str, level: str) -> str:
        return self._read(f"{atom_id}/{CHUNKS}/{level}.md").decode("utf-8-sig", "replace").replace("\r\n", "\n")

    def card(self, atom_id: str, claim: str = "") -> Card:
        """`claim` is the index's, for a folder of the Skill Wiki toolchain, whose `atom.yaml` has none."""
        name = f"{atom_id}/{ATOM}"
        meta = self._yaml(name)
        try:
            contract, lifecycle = (
                it if isinstance(it := meta.get(key), dict) else {} for key in ("contract", "lifecycle")
            )
            edges = [[edge["type"], edge["target"]] for edge in meta.get("relations") or ()]
            order = {target: at for at, target in enumerate(_texts(meta.get("includes")))}
            edges.sort(key=lambda edge: (edge[0], order.get(edge[1], 0) if edge[0] == "includes" else 0))
            roles = [[role, target] for role in (MUST_INCLUDE, MUST_AVOID) for target in _texts(contract.get(role))]
            return Card(
                id=atom_id,
                kind=str(meta["kind"]),
                name=str(meta.get("name") or atom_id),
                version=str(meta.get("version", "")),
                claim=str(meta.get("claim") or claim),
                description=str(meta.get("description", "")),
                domains=_texts(meta.get("domains") or meta.get("domain")),
                tags=_texts(meta.get("tags")),
                globs=_texts(meta.get("globs")),
                tokens=[int(meta["tokens"][level]) for level in LEVELS],
                links=edges + roles,
                cases=[[_texts(case["when"]), _texts(case["include"])] for case in contract.get(CONDITIONAL) or ()],
                is_deprecated="deprecated_at" in lifecycle or "superseded_by" in lifecycle,
                successor=str(lifecycle.get("superseded_by", "")),
                attribution=str(meta.get("attribution", "")),
            )
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            raise self._damaged(name, f"it lacks {error}" if isinstance(error, KeyError) else str(error)) from None

    def incoming(self, atom_id: str) -> list[list[str]]:
        """The edges that lead to an atom, as [verb, source]."""
        name = f"{atom_id}/{GRAPH}"
        try:
            return [[edge["type"], edge["source"]] for edge in self._yaml(name).get("incoming") or ()]
        except (LookupError, TypeError, AttributeError) as error:
            raise self._damaged(name, str(error)) from None

    def _yaml(self, name: str) -> Any:
        try:
            return yaml.load(self._read(name), _LOADER)
        except (yaml.YAMLError, RecursionError):
            raise self._damaged(name, "it is not valid YAML") from None

    def _read(self, name: str) -> bytes:
        path = os.path.realpath(f"{self._real}/{name}")
        if not path.startswith(self._real.rstrip(os.sep) + os.sep):
            raise self._damaged(name, "it is a link to something outside the folder")
        if not os.path.isfile(path):
            raise self._damaged(name, "it is missing")
        try:
            with open(path, "rb", 0) as file:
                return file.readall()
        except OSError as error:
            raise self._damaged(name, str(error.strerror)) from None

    def _damaged(self, name: str, cause: str, line: int = 1) -> AtomcError:
        place = Place(f"{shown(self.path)}/{name}", line)
        return AtomcError(diagnose("unreadable", f"cannot read this compiled file: {cause}", place, hint=_AGAIN))


def _line(kind: str, claim: str) -> str:
    return "Avoid: " * (kind in TO_AVOID) + " ".join(claim.split())


def _texts(value: Any) -> list[str]:
    return [str(item) for item in (value if isinstance(value, list) else [value]) if item]
