"""Observes a program from inside its interpreter, and yields a log. It never judges.

This package must work on Python 3.6 with scikit-learn 0.18, where nothing else of ours is
installed. It may be imported under another name (see `remote.boot`), so its imports are relative.
"""
