"""Adding documents and compiled atoms to a search store."""
