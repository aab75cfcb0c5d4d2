"""Times `probe guide`: until each chapter's first words appear, and until all of it is printed.

    python benchmarks/guide.py [--runs N]

Every figure is the median for a whole process that writes to a pipe, with bytecode cached. The
target is 0.5 s for a chapter that runs no experiment.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import time

from timing import PROBE, command, print_row, print_table_head, timed

from probe.guide.blocks import Code
from probe.guide.library import load_chapters

TARGET_SECONDS = 0.5


def seconds_to_open_and_finish(words, variables):
    start = time.perf_counter()
    with subprocess.Popen([PROBE, "guide", *words], stdout=subprocess.PIPE, env=variables) as shown:
        while b"?" not in (line := shown.stdout.readline()) and line:
            pass  # The chapter's question is its first paragraph.
        opened = time.perf_counter() - start
        shown.stdout.read()
    if shown.returncode:
        raise SystemExit(f"probe guide {' '.join(words)} failed")
    return opened, time.perf_counter() - start


def runs_experiment(chapter):
    return any(isinstance(block, Code) and not block.is_excerpt for block in chapter.body)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1)
    runs = parser.parse_args().runs
    cases = [("the list", [], False)]
    cases += [(str(c.number), [str(c.number)], runs_experiment(c)) for c in load_chapters()]
    print_table_head("Chapter", "Runs experiments", "Opens", "Printed in full")
    with tempfile.TemporaryDirectory() as bytecode:
        variables = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": bytecode}
        for name, words, experiments in cases:
            _warm_up, *times = (
                seconds_to_open_and_finish(words, variables) for _ in range(runs + 1)
            )
            opened, finished = map(statistics.median, zip(*times, strict=True))
            missed = " (missed)" if finished > TARGET_SECONDS and not experiments else ""
            print_row(
                name, "yes" if experiments else "no", f"{opened:.2f} s", f"{finished:.2f} s{missed}"
            )
    with tempfile.TemporaryDirectory() as site:
        seconds, _ = timed(command(PROBE, "guide", "--html", site))
    print(f"\nThe whole site, built once: {seconds:.0f} s")


if __name__ == "__main__":
    main()
