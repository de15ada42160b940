"""Kinds of atom: the built-in ones, and those from kind files and plugins."""
