"""Tools for authors: formatting, comparing revisions, explaining codes and scaffolding."""
