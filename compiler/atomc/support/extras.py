"""Imports optional dependencies."""

import importlib
from typing import Any

from atomc.support.diagnostics import ConfigError, diagnose


class MissingExtraError(ConfigError):
    """An optional dependency is not installed."""


def require(module: str, *, extra: str, purpose: str) -> Any:
    """Import a module, or raise `ConfigError` naming the extra that installs it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        hint = f'install atomc[{extra}]; in a checkout, `pip install ".[{extra}]"` or `uv sync --extra {extra}`'
        raise MissingExtraError(diagnose("config", f"{purpose} needs the `{extra}` extra", hint=hint)) from error
