"""Stands for the `probe` package where that name is missing or means something else.

This folder goes on `sys.path`, which worker processes inherit. Adding the folder that holds
`probe` instead would expose every package installed beside it.
"""

import os

__path__ = [os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))]
