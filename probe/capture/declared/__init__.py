"""Finds the columns that the user named as groups or time in the program's own data frames."""
