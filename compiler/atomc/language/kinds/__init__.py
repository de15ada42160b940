"""What kinds there are, and where they come from."""
