"""`atomc explain`."""

import click

from atomc.support.codes import SEVERITIES


def _complete_code(_context: click.Context, _parameter: click.Parameter, typed: str) -> list[str]:
    return [code for code in SEVERITIES if code.startswith(typed)]


@click.command("explain")
@click.argument("code", required=False, shell_complete=_complete_code)
def command(code: str | None) -> None:
    """Explain a diagnostic code, or list the codes."""
    from atomc.authoring.explanations import describe_code, list_codes

    click.echo(list_codes() if code is None else describe_code(code))
