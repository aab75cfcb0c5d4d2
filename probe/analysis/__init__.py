"""Verdicts, findings and diffs: pure functions of what was captured."""
