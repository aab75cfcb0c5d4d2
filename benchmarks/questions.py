"""`probe`, `probe cite` and `probe ask --all`, beside the import that none of them can avoid."""

import os
import sys

from timing import PROBE, command, print_row, print_table_head, warm_times

IMPORT = "import sklearn.model_selection"


def main():
    rivals = {
        IMPORT: command(sys.executable, "-c", IMPORT),
        "probe": command(PROBE),
        "probe cite same-splits": command(PROBE, "cite", "same-splits"),
        "probe ask --all": command(PROBE, "ask", "--all"),
        "probe ask --list": command(PROBE, "ask", "--list"),
    }
    times = warm_times(rivals, rounds=3)
    targets = {IMPORT: "", "probe ask --all": "5.00", "probe ask --list": ""}
    print_table_head("command", "seconds", "target")
    for name, seconds in times.items():
        print_row(f"`{name}`", f"{seconds:.2f}", targets.get(name, f"{times[IMPORT] + 0.5:.2f}"))


if __name__ == "__main__":
    # probe starts no BLAS threads, so the import must not pay for them either.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    main()
