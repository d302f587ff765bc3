"""One module for each name that `--only` takes. Its `measure` yields tables."""
