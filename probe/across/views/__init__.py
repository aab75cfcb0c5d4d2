"""Shows what `probe run` and `probe why` found across releases."""
