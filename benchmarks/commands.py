"""`probe run` beside plain `python`, the commands that read a recording, and the public functions.

scale.py times the steps of `probe.record`, saving, loading and drawing on many more workloads.
"""

import sys
import tempfile
from pathlib import Path

import hypothesis
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import GridSearchCV, KFold
from timing import PROBE, best_times, command, print_row, print_table_head, timed, warm_times
from workloads import floats

import probe
from probe.strategies import cases

SCRIPT = Path(__file__).with_name("workloads.py")
EXAMPLES = Path(__file__).parents[1] / "examples"
JOBS = ("iris", "nested, n_jobs=2", "1,000,000 rows", "1,000,000 rows, holdout first")
SMALL_AND_LARGE = ("iris", "1,000,000 rows")

SUITE = """
import pytest
from sklearn.datasets import load_iris
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB

@pytest.mark.parametrize("number", range(100))
def test_model(number):
    assert cross_val_score(GaussianNB(), *load_iris(return_X_y=True)).mean() > 0.9
"""


def run_beside_python(folder):
    print_table_head("job", "`python`", "`probe run --save`", "target")
    for job in JOBS:
        rivals = {
            "python": command(sys.executable, SCRIPT, job),
            "run": command(PROBE, "run", "--save", folder / job, SCRIPT, job),
        }
        plain, probed = best_times(rivals, rounds=3).values()
        print_row(job, *(f"{each:.2f}" for each in (plain, probed, 1.1 * plain + 0.3)))


def reading_recordings(folder):
    """Reads what `run_beside_python` saved."""
    commands = {
        "show": ["show"],
        "show --full": ["show", "--full"],
        "show --json": ["show", "--json", "-"],
        "show --html": ["show", "--html", folder / "report.html"],
        "show --plot": ["show", "--plot", folder / "map.png"],
        "cite": ["cite"],
    }
    print_table_head("command", *SMALL_AND_LARGE)
    for name in [*commands, "diff"]:
        rivals = {
            job: command(PROBE, *commands.get(name, ["diff", folder / job]), folder / job)
            for job in SMALL_AND_LARGE
        }
        print_row(f"`probe {name}`", *(f"{t:.2f}" for t in best_times(rivals, rounds=3).values()))


def options_and_plugins(folder):
    suite, cell = folder / "test_models.py", f"%run {EXAMPLES / 'weighted_search.py'}"
    suite.write_text(SUITE, "utf-8")
    run, pytest = [PROBE, "run"], [sys.executable, "-m", "pytest", suite]
    ipython = [sys.executable, "-m", "IPython", f"--ipython-dir={folder}", "-c", cell]
    # Each has the command before the option, the option, and what comes after it.
    options = {
        "`--measure`, on `noise.ipynb`": (run, ["--measure"], [EXAMPLES / "noise.ipynb"]),
        "`--groups`, on `patient_visits.py`": (
            run,
            ["--groups", "patient"],
            [EXAMPLES / "patient_visits.py"],
        ),
        "`pytest --probe`, on 100 cross-validations": (pytest, ["--probe"], []),
        "`%load_ext probe`, on `weighted_search.py`": (ipython, ["--ext", "probe"], []),
    }
    print_table_head("option", "without", "with")
    for name, (before, option, after) in options.items():
        rivals = {
            "without": command(*before, *after, statuses=(0, 1)),
            "with": command(*before, *option, *after, statuses=(0, 1)),
        }
        print_row(name, *(f"{each:.2f}" for each in warm_times(rivals, rounds=2).values()))


def draw_cases():
    @hypothesis.settings(max_examples=100, database=None, deadline=None, derandomize=True)
    @hypothesis.given(cases())
    def draw(case):
        pass

    draw()


def functions():
    X, y = floats(1_000)
    arguments = RandomForestRegressor(10), {"min_samples_leaf": range(1, 11)}
    search, instrumented = GridSearchCV(*arguments), probe.instrument(GridSearchCV)(*arguments)
    works = {
        "a search of 50 small forests, unprobed": lambda: search.fit(X, y),
        "`probe.instrument`, on it": lambda: instrumented.fit(X, y).recording_.runs,
        "`probe.assert_same_splits`, on it": lambda: probe.assert_same_splits(search, X, y),
        "`probe.preview`, on it": lambda: probe.preview(search, X, y).runs,
        "`assert_no_findings`, on its recording": lambda: (
            instrumented.recording_.assert_no_findings()
        ),
        "`probe.check_splitter(KFold(3))`": lambda: probe.check_splitter(KFold(3)),
        "100 draws of `probe.strategies.cases`": draw_cases,
    }
    print_table_head("function", "seconds")
    for name, work in works.items():
        print_row(name, f"{timed(work)[0]:.3f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        run_beside_python(Path(scratch))
        reading_recordings(Path(scratch))
        options_and_plugins(Path(scratch))
    functions()
