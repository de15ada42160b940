"""Code that is independent of atoms: diagnostics, settings, files, workers, prose and Markdown."""
