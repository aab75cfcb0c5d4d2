"""The cost of following rows outside scikit-learn's own loops."""

import numpy as np
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold
from sklearn.preprocessing import StandardScaler
from timing import best_times, peak_megabytes, print_row, print_table_head
from workloads import floats

import probe


def fold_loop(rows, folds):
    X, y = floats(rows)

    def work():
        for train, test in folds(X):
            scaler = StandardScaler()
            model = Ridge().fit(scaler.fit_transform(X[train]), y[train])
            model.score(scaler.transform(X[test]), y[test])

    return work


def kfold(*args, **options):
    return lambda X: KFold(*args, **options).split(X)


def masks(X):
    part = np.random.default_rng(0).integers(5, size=len(X))
    return [(part != fold, part == fold) for fold in range(5)]


def one_row_predictions():
    X, y = floats(1000)

    def work():
        model = Ridge().fit(X, y)
        for call in range(100_000):
            model.predict(X[call % 1000 : call % 1000 + 1])

    return work


JOBS = {
    "five folds of 1,000,000 rows": lambda: fold_loop(1_000_000, kfold(5)),
    "the same, shuffled": lambda: fold_loop(1_000_000, kfold(5, shuffle=True, random_state=0)),
    "the same, cut by masks": lambda: fold_loop(1_000_000, masks),
    "five folds of 20,000 rows": lambda: fold_loop(20_000, kfold(5)),
    "150 folds of 300 rows": lambda: fold_loop(300, kfold(150)),
    "100,000 one-row predictions": one_row_predictions,
}


def recorded(work):
    def record_and_judge():
        with probe.record() as recording:
            work()
        assert all(run.verdict == "single" for run in recording.runs)
        assert not recording.findings

    return record_and_judge


def main(*chosen):
    print_table_head("job", "plain, seconds", "recorded and judged", "added MB")
    for name in chosen or JOBS:
        work = JOBS[name]()
        ways = {"plain": work, "probe": recorded(work)}
        times = best_times(ways, rounds=3)
        added = peak_megabytes(ways["probe"]) - peak_megabytes(work)
        print_row(
            name, f"{times['plain']:.2f}", f"{times['probe'] / times['plain']:.2f}x", f"{added:.0f}"
        )


if __name__ == "__main__":
    main()
