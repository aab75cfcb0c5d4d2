"""Follows rows from call to call, and turns each data set into a `Table` of the log.

`tracker.Tracker` is the one owner of the question "which rows are these?".
"""
