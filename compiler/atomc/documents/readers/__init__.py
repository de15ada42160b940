"""Finding documents and extracting their text."""
