"""The one record in which every problem is reported, and the exceptions that carry it."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from atomc.support.codes import SEVERITIES, Severity


class Position(NamedTuple):
    """A line and a column, both counted from 1."""

    line: int
    column: int


class Place(NamedTuple):
    """A stretch of one line. Lines and columns count from 1, in code points; `end_column` is exclusive."""

    file: str
    line: int = 1
    column: int = 1
    end_column: int = 1

    @property
    def start(self) -> Position:
        return Position(self.line, self.column)


class Related(NamedTuple):
    """Another place that explains a diagnostic."""

    place: Place
    message: str


class Diagnostic(NamedTuple):
    """One problem. `file` is empty when no file is at fault, as with a bad environment variable."""

    code: str
    severity: Severity
    message: str
    file: str
    line: int
    column: int
    end_column: int
    atom: str | None = None
    hint: str | None = None
    related: tuple[Related, ...] = ()

    @property
    def place(self) -> Place:
        return Place(self.file, self.line, self.column, self.end_column)

    def as_json(self) -> dict[str, Any]:
        """The shape that `--format json` prints, without the keys that do not apply."""
        related = [{**other.place._asdict(), "message": other.message} for other in self.related]
        return {key: value for key, value in {**self._asdict(), "related": related}.items() if value or key == "file"}

    def __str__(self) -> str:
        where = f"{self.file}:{self.line}:{self.column}: " if self.file else ""
        return f"{where}{self.severity}[{self.code}]: {self.message}"


class Suppression(NamedTuple):
    """A comment's request to leave one code unreported in a stretch of its file."""

    #: Empty if the comment is meant for atomc but cannot be read.
    code: str
    start: Position
    end: Position
    #: Where the comment is.
    place: Place


NOWHERE = Place("")


def diagnose(
    code: str,
    message: str,
    place: Place = NOWHERE,
    *,
    atom: str | None = None,
    hint: str | None = None,
    related: Iterable[Related] = (),
) -> Diagnostic:
    """Make a diagnostic with its code's default severity."""
    return Diagnostic(code, SEVERITIES[code], message, *place, atom or None, hint, tuple(related))


def in_order(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    """Sort by place, and drop exact repeats."""
    return sorted(dict.fromkeys(diagnostics), key=lambda found: (found.place, found.code, found.message))


def quoted(text: str, most: int = 80) -> str:
    """An author's text as a message shows it: in backticks, on one line, and short."""
    line = text.strip().partition("\n")[0]
    return f"`{line}`" if line == text.strip() and len(line) <= most else f"`{line[:most]}…`"


class AtomcError(Exception):
    """Work could not go on. `diagnostics` says why."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


class ParseError(AtomcError):
    """A source is not in the `.prime` language."""


class ConfigError(AtomcError):
    """The arguments, `atomc.toml`, a kind file, a template or a plugin cannot be used."""


def config_error(message: str, place: Place = NOWHERE, *, hint: str | None = None) -> ConfigError:
    """Return the error for a wrong argument or setting."""
    return ConfigError(diagnose("config", message, place, hint=hint))
