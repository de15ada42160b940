"""Packing ranked text into a token budget."""
