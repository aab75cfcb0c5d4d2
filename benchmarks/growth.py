"""At ten times the rows, columns, splits or runs, does our cost grow faster than the job's?

`python benchmarks/growth.py NAME SIZE` runs one job as a plain script.
"""

import sys

import numpy as np
from costly_data import costs, random, validate
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, ShuffleSplit, train_test_split
from sklearn.preprocessing import StandardScaler

# Less than this cannot be told from the noise of starting two processes.
NOISE_SECONDS, NOISE_MEGABYTES = 0.2, 10
SLACK = 1.25  # A cost in the square of the size would be several times over.


def by_hand(X, y, cv):
    for train, test in cv.split(X):
        scaler = StandardScaler()
        model = DummyRegressor().fit(scaler.fit_transform(X[train]), y[train])
        model.score(scaler.transform(X[test]), y[test])


def rows(count):
    validate(random.random((count, 10)), count, cv=KFold(5, shuffle=True, random_state=0))


def rows_by_hand(count):
    by_hand(random.random((count, 10)), random.random(count), KFold(5, shuffle=True))


def columns_by_hand(count):
    by_hand(random.random((2000, count)), random.random(2000), KFold(5))


def columns_of_a_frame(count):
    import pandas as pd

    frame = pd.DataFrame(random.random((1000, count))).add_prefix("gene ")
    train, test, known, unknown = train_test_split(frame, random.random(1000))
    Ridge().fit(train - train.mean(), known).score(test - train.mean(), unknown)


def splits(count):
    validate(random.random((20_000, 2)), 20_000, cv=ShuffleSplit(count, random_state=0))


def splits_by_hand(count):
    X, y = random.random((20_000, 4)), random.integers(3, size=20_000)
    for train, test in ShuffleSplit(count, random_state=0).split(X):
        DummyClassifier().fit(X[train], y[train]).score(X[test], y[test])


def runs(count):
    X = random.random((200, 5))
    for seed in range(count):
        validate(X, 200, cv=KFold(2, shuffle=True, random_state=seed))


def candidates_by_hand(count):
    X, y = random.random((200, 5)), random.random(200)
    for alpha in np.linspace(1, 2, count):
        for train, test in KFold(2).split(X):
            Ridge(alpha).fit(X[train], y[train]).score(X[test], y[test])


def models_per_group(count):
    import pandas as pd

    frame = pd.DataFrame(random.random((200 * count, 6))).add_prefix("c")
    for _, part in frame.groupby(random.integers(count, size=len(frame))):
        train, test, known, unknown = train_test_split(part.drop(columns="c0"), part["c0"])
        Ridge().fit(train, known).score(test, unknown)


SIZES = {
    rows: 300_000,
    rows_by_hand: 200_000,
    columns_by_hand: 1000,
    columns_of_a_frame: 2000,
    splits: 150,
    splits_by_hand: 150,
    runs: 100,
    candidates_by_hand: 100,
    models_per_group: 60,
}


def measured(name, size, start):
    """The job's own seconds and megabytes, and those that we add, without those of starting."""
    plain, ours = np.subtract(costs(__file__, name, str(size)), start)
    return plain, ours - plain


def main(names=()):
    from timing import print_row, print_table_head

    print_table_head("job", "size", "its seconds", "we add", "its MB", "we add", "grows faster")
    start = np.min([costs(__file__, "runs", "1") for _ in range(3)], axis=0)
    noise = np.array([NOISE_SECONDS, NOISE_MEGABYTES])
    for job in [globals()[name] for name in names] or SIZES:
        size, name = SIZES[job], job.__name__
        (small, added), (large, then_added) = (measured(name, n, start) for n in (size, 10 * size))
        # Every fit must be written down, so a cost in step with the size is always allowed.
        growth = np.maximum(large / np.maximum(small, noise), 10)
        too_fast = then_added > SLACK * growth * np.maximum(added, noise)
        print_row(
            name.replace("_", " "),
            f"{size:,} to {10 * size:,}",
            *(f"{a[0]:.2f} to {b[0]:.2f}" for a, b in ((small, large), (added, then_added))),
            *(f"{a[1]:.0f} to {b[1]:.0f}" for a, b in ((small, large), (added, then_added))),
            " and ".join(np.array(["time", "memory"])[too_fast]) or "no",
        )


if __name__ == "__main__":
    if sys.argv[1:]:
        globals()[sys.argv[1]](int(sys.argv[2]))
    else:
        main()
