"""Code that knows nothing about atoms: diagnostics, settings, files, workers, prose and Markdown."""
