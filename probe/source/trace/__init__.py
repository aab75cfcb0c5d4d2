"""`probe trace`: runs a program, and keeps the calls that lead to a split or a fit."""
