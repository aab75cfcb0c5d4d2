"""Measuring, and printing the results as Markdown."""

import gc
import os
import subprocess
import sys
import sysconfig
import time
import tracemalloc
from pathlib import Path

PROBE = Path(sysconfig.get_path("scripts"), "probe")


def command(*words, statuses=(0,)):
    """A function that runs the command. Any other exit status stops the benchmark."""

    def run():
        done = subprocess.run(words, capture_output=True)
        if done.returncode not in statuses:
            sys.exit(f"{words} ended with {done.returncode}:\n{done.stderr.decode()}")
        return done

    return run


def children_cpu_seconds():
    """The CPU time of the commands that have ended so far."""
    return os.times().children_user + os.times().children_system


def timed(work):
    """The seconds that `work` takes, and its result."""
    gc.collect()
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def best_times(works, *, rounds):
    """The rivals take turns, so that a busy moment does not fall on one of them alone."""
    turns = [{name: timed(work)[0] for name, work in works.items()} for _ in range(rounds)]
    return {name: min(turn[name] for turn in turns) for name in works}


def warm_times(works, *, rounds):
    """After an untimed round, which fills caches and writes bytecode."""
    best_times(works, rounds=1)
    return best_times(works, rounds=rounds)


def peak_megabytes(work):
    gc.collect()
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def print_row(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)


def print_table_head(*names):
    print()
    print_row(*names)
    print_row(*["---"] * len(names))
