"""Parses `.prime` text into a syntax tree, and formats it."""
