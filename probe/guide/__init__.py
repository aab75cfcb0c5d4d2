"""Turns the guides into live chapters and checks their exercises."""
