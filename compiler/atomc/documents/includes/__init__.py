"""Replacing include directives with the text that they name. Only `ingest` does this."""
