"""The author's tools: formatting, comparing revisions, explaining codes, and starting things."""
