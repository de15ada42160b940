"""Reading `.prime` text into a syntax tree."""
