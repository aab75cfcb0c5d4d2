"""`probe run` beside plain `python`, `show` and `diff`, and the functions that train no model."""

import sys
import tempfile
from pathlib import Path

from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import GridSearchCV, KFold
from timing import PROBE, best_times, command, print_row, print_table_head, timed
from workloads import floats

import probe

SCRIPT = Path(__file__).with_name("workloads.py")
JOBS = ("iris", "nested, n_jobs=2", "1,000,000 rows", "1,000,000 rows, holdout first")


def commands(saved):
    print_table_head("job", "`python`", "`probe run`", "target", "`probe show`", "`probe diff`")
    for job in JOBS:
        command(PROBE, "run", "--save", saved, SCRIPT, job)()
        rivals = {
            "python": command(sys.executable, SCRIPT, job),
            "run": command(PROBE, "run", SCRIPT, job),
            "show": command(PROBE, "show", saved),
            "diff": command(PROBE, "diff", saved, saved),
        }
        times = best_times(rivals, rounds=3)
        figures = times["python"], times["run"], 1.1 * times["python"] + 0.3
        print_row(job, *(f"{each:.2f}" for each in (*figures, times["show"], times["diff"])))


def functions():
    X, y = floats(3_000)
    search = GridSearchCV(RandomForestRegressor(), {"min_samples_leaf": range(1, 11)})
    dry, real = (timed(lambda: probe.preview(search, X, y))[0], timed(lambda: search.fit(X, y))[0])
    print_table_head("function", "seconds", "beside")
    print_row("`probe.preview`", f"{dry:.3f}", f"the fit: {real:.0f} s, {real / dry:,.0f}x as long")
    checking = timed(lambda: probe.check_splitter(KFold(3)))[0]
    print_row("`probe.check_splitter`", f"{checking:.2f}", "")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        commands(Path(scratch, "saved"))
    functions()
