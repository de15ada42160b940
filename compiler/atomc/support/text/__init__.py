"""Prose and Markdown, as text: nothing here knows about atoms."""
