"""Helpers for prose, Markdown and YAML text. Nothing here knows about atoms."""
