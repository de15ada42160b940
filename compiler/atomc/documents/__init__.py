"""From files that people have to chunks: load, clean, find the structure, and cut."""
