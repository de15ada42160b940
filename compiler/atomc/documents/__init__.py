"""Reading documents, splitting them into chunks, and ingesting them as atoms."""
