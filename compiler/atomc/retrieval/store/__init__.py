"""The SQLite search store. All of atomc's SQL is in this package."""
