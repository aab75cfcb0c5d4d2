"""How a definition changed, read from published releases or from a clone."""
