"""The search index: an SQLite store of chunks, and the code that keeps it up to date."""
