"""Turning documents into a tree of `passage` and `section` atoms, with or without a model."""
