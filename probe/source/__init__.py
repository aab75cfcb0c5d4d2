"""Symbol lookup, call paths and history."""
