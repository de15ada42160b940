"""The markup languages that are read as written: their blocks, and their text without markup."""
