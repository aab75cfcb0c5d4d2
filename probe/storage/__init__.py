"""The recording file and its migrations. docs/recording-format.md describes the format.

`files` and `writing` also run in the probed interpreter, so they keep to Python 3.6.
"""
