"""What an atom is: the syntax and its tree, kinds, links and the graph."""
