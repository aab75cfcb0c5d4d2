"""Finds the statistics that a program computes itself and puts back into its features."""
