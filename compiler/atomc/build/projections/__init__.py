"""The default splitter: an atom in, three Markdown texts out."""
