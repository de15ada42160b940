"""The atom language: its syntax and syntax tree, kinds, links and the graph."""
