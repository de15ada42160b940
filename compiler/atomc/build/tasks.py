"""The work that a build sends to worker processes. Arguments and results are plain data, so they can be pickled."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from atomc.build.unit import Files, Unit, empty_unit
from atomc.support.config import Config
from atomc.support.diagnostics import ParseError
from atomc.support.files.encoding import read_bytes

if TYPE_CHECKING:
    from atomc.build.compiler import Compiler

#: A source's name, and the id that each of its slugs resolves to.
Request = tuple[str, dict[str, str]]

# The compiler of this process's latest job. A forked worker inherits it, and a spawned one makes its own.
_latest: "dict[bytes, Compiler]" = {}


class Compiled(NamedTuple):
    name: str
    unit: Unit
    #: The output of each atom in the source, by id.
    files: dict[str, Files]


class Job(NamedTuple):
    config: Config
    src: Path
    #: A random value for each build, since templates and kinds may change between them.
    key: bytes
    #: Whether to run the extra checks of `atomc check`.
    inspect: bool

    def compiler(self) -> "Compiler":
        compiler = _latest.get(self.key)
        if compiler is None:
            from atomc.build.compiler import Compiler

            compiler = Compiler(self.config, inspect=self.inspect)
            _latest.clear()
            _latest[self.key] = compiler
        return compiler

    def compile(self, requests: Sequence[Request]) -> list[Compiled]:
        compiler = self.compiler()
        compiled: list[Compiled] = []
        for name, slugs in requests:
            try:
                compiled.append(Compiled(name, *compiler.compile(name, read_bytes(f"{self.src}/{name}", name), slugs)))
            except ParseError as error:
                compiled.append(Compiled(name, empty_unit("", {}, error.diagnostics), {}))
        return compiled

    def tokenizer_name(self) -> str:
        return self.compiler().tokenizer.name if self.config.tokenizer.startswith("hf:") else self.config.tokenizer
