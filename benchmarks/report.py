"""The whole `probe show` process on recordings of 1,000 runs, and the length of its report."""

import os
import tempfile
from pathlib import Path

from sklearn.datasets import make_classification
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score, train_test_split
from sklearn.preprocessing import StandardScaler
from timing import PROBE, children_cpu_seconds, command, print_row, print_table_head, timed

import probe

RUNS, ROUNDS = 1000, 5
X, y = make_classification(200, random_state=0)


def holdouts(seed, X=X):
    X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=seed)
    DummyClassifier().fit(X_train, y_train).score(X_test, y_test)


def leaky_holdouts(seed):
    holdouts(seed, StandardScaler().fit_transform(X))


def cross_validations(seed):
    cross_val_score(DummyClassifier(), X, y, cv=KFold(5, shuffle=True, random_state=seed))


def searches(seed):
    cv = KFold(3, shuffle=True, random_state=seed)
    GridSearchCV(DummyClassifier(), {"strategy": ["prior", "uniform"]}, cv=cv).fit(X, y)


JOBS = {
    "holdouts": holdouts,
    "holdouts with a leak": leaky_holdouts,
    "five-fold cross-validations": cross_validations,
    "searches of 2 candidates on 3 folds": searches,
}


def measure(name, saved):
    with probe.record() as recording:
        for seed in range(RUNS):
            JOBS[name](seed)
    assert len(recording.runs) == RUNS
    recording.save(saved)
    show, wall, processor = command(PROBE, "show", saved), [], []
    lines = len(show().stdout.splitlines())  # This round also writes the bytecode.
    for _ in range(ROUNDS):
        before = children_cpu_seconds()
        wall.append(timed(show)[0])
        processor.append(children_cpu_seconds() - before)
    full = timed(command(PROBE, "show", "--full", saved))[0]
    print_row(name, f"{min(wall):.2f}", f"{min(processor):.2f}", str(lines), f"{full:.2f}")


if __name__ == "__main__":
    os.environ["COLUMNS"] = "80"
    print_table_head(f"{RUNS:,} runs of", "seconds", "CPU seconds", "lines", "with `--full`")
    with tempfile.TemporaryDirectory() as scratch:
        for job in JOBS:
            measure(job, Path(scratch, "saved"))
