"""Finding knowledge: the search store, ranking, and contexts that fit a budget."""
