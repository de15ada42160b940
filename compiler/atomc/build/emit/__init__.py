"""The compiled folder: the text of its files, and writing them."""
