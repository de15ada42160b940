"""Ranking the chunks of a store for a query."""
