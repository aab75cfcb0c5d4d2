"""Runs a program and reduces its calls to those that matter."""
