"""Finding problems. Each check takes values and yields diagnostics."""
