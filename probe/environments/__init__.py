"""Finds interpreters, builds release environments and runs work in them."""
