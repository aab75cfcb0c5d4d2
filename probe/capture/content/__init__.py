"""Reads the user's tables, and tells by content which rows two of them share.

What is made here can be turned back into values, so none of it enters the log.
"""
