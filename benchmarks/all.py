"""Runs every benchmark, each in a process of its own, and prints their tables as Markdown."""

import os
import subprocess
import sys
from pathlib import Path

NAMES = (
    "recording",
    "hand_loops",
    "holdout",
    "costly_data",
    "growth",
    "verdicts",
    "scale",
    "commands",
    "report",
    "questions",
    "source",
    "releases",
    "why",
    "guide",
)

if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Without bytecode, imports swamp everything.
    for name in sys.argv[1:] or NAMES:
        print(f"\n## {name}", flush=True)
        subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")], check=True)
