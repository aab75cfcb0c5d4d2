"""Turns `guides/*.md` into live chapters, and checks their exercises."""
