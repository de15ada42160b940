"""From a task to the text that answers it: index, rank and pack."""
