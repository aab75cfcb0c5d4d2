"""Starts and runs programs inside the probed interpreter.

Like `capture`, this package must work on Python 3.6, where nothing else of ours is installed. It
may be imported under another name (see `boot`), so its imports are relative.
"""
