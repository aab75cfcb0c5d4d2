"""Notices options of `probe run` that were typed after the program, and so went to the program."""

import argparse
from pathlib import Path


def misplaced_options(parser: argparse.ArgumentParser, words: list[str]) -> str | None:
    ours = {name for action in parser._actions for name in action.option_strings}
    program = words[:2] if words[0] == "-m" else words[:1]
    # A script that mentions an option has it as one of its own.
    source = Path(words[0]).read_bytes() if Path(words[0]).is_file() else b""
    given = (word.partition("=")[0] for word in words[len(program) :])
    misplaced = [
        name
        for name in dict.fromkeys(given)
        if name in ours - {"-m", "-h", "--help"} and name.encode() not in source
    ]
    if not misplaced:
        return None
    return (
        f"hint: {' and '.join(misplaced)} went to the program. The probe's options come first: "
        f"probe run {misplaced[0]} ... {' '.join(program)}"
    )
