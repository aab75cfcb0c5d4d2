"""How a definition changed, read from a git repository."""
