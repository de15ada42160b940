"""`atomc explain`."""

import textwrap

import click

from atomc.cli.messages import safe
from atomc.support import config
from atomc.support.codes import FATAL, SEVERITIES
from atomc.support.diagnostics import ConfigError, diagnose
from atomc.support.spelling import did_you_mean, nearest


def _codes(_context: click.Context, _parameter: click.Parameter, typed: str) -> list[str]:
    return [code for code in SEVERITIES if code.startswith(typed)]


@click.command("explain")
@click.argument("code", required=False, shell_complete=_codes)
def command(code: str | None) -> None:
    """Give the reason for a diagnostic's code, or list the codes."""
    from atomc.authoring.explanations import Explanation, explanations
    from atomc.language.kinds.registry import Registry

    known, severities = dict(explanations()), dict(SEVERITIES)
    if code not in known:
        for check, origin in Registry(config.load()).checks.values():
            known.setdefault(check.code, Explanation(f"A check of {origin}.", check.reason, {}, {}))
            severities.setdefault(check.code, check.severity)
    if code is None:
        width = max(map(len, known))
        click.echo("\n".join(f"{name:<{width}}  {severities[name]:<7}  {known[name].title}" for name in sorted(known)))
        return
    if code not in known:
        hint = did_you_mean(nearest(code, known)) or "`atomc explain` lists them"
        raise ConfigError(diagnose("config", f"unknown code `{code}`", hint=hint))
    title, reason, wrong, right, _ = known[code]
    click.echo(f"{code} ({'always an error' if code in FATAL else f'{severities[code]} by default'}): {title}\n")
    click.echo(textwrap.fill(reason, 100, break_on_hyphens=False))
    for verdict, files in (("Wrong", wrong), ("Right", right)):
        for at, (name, text) in enumerate(files.items()):
            click.echo(f"\n{'with' if at else verdict + ','} {name}:")
            click.echo("\n".join(f"    {safe(line)}" for line in text.rstrip("\n").split("\n")))
