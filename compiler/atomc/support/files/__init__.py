"""Reading, writing, locking and walking files."""
