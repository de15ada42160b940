"""Runs the checks that plugins add."""

from collections.abc import Iterator

from atomc.language.atom import Atom
from atomc.language.kinds.kind import Check, Finding
from atomc.language.syntax.tree import canonical
from atomc.support.diagnostics import Diagnostic


def run_check(check: Check, origin: str, atom: Atom) -> Iterator[Diagnostic]:
    try:
        findings = list(check.run(atom) or ())
        for finding in findings:
            if not isinstance(finding, Finding) or not all(isinstance(part, str) for part in finding):
                raise TypeError("a check must yield atomc.Finding of strings")
    except (Exception, SystemExit) as error:
        cause = f"{type(error).__name__}: {error}"
        yield atom.diagnose("broken-plugin", f"the check `{check.code}` of {origin} fails on this atom: {cause}")
        return
    for message, field, hint in findings:
        place = atom.place(atom.value(canonical(field)))
        yield Diagnostic(check.code, check.severity, message, *place, atom.id, hint or None)
