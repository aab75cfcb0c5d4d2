"""Jobs whose data is hard to read, or whose splits are many: `probe run` against plain `python`.

`python benchmarks/costly_data.py NAME [SCALE]` runs one job as a plain script.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from sklearn.dummy import DummyRegressor
from sklearn.model_selection import (
    GridSearchCV,
    KFold,
    LeaveOneOut,
    ShuffleSplit,
    cross_val_score,
    train_test_split,
)

random = np.random.default_rng(0)


def validate(X, rows, **options):
    cross_val_score(DummyRegressor(), X, random.random(rows), **options)


def polars_frame(scale):
    import polars as pl

    rows = int(1_000_000 * scale)
    frame = pl.DataFrame(random.random((rows, 30)))
    validate(frame.with_columns(name=pl.int_range(rows).cast(pl.String)), rows)


def rounds(scale):
    X, y = random.random((2000, 10)), random.random(2000)
    for seed in range(int(1000 * scale)):
        train, _, labels, _ = train_test_split(X, y, random_state=seed)
        search = GridSearchCV(DummyRegressor(), {"strategy": ["mean", "median"]}, cv=2)
        search.fit(train - train.mean(axis=0), labels)


def strings(scale):
    import pandas as pd

    rows, words = int(50_000 * scale), np.array([f"value {n}" for n in range(1000)], dtype=object)
    frame = pd.DataFrame(words[random.integers(1000, size=(rows, 200))])
    for _ in range(3):
        validate(frame, rows)


def lazy_images(scale):
    from PIL import Image

    with tempfile.TemporaryDirectory() as folder:
        Image.new("RGB", (512, 512)).save(path := Path(folder, "image.png"))
        train_test_split([Image.open(path) for _ in range(int(500 * min(scale, 1.5)))])


def image_arrays(scale):
    train_test_split(
        [random.integers(256, size=(128, 128, 3), dtype=np.uint8) for _ in range(int(1000 * scale))]
    )


def leave_one_out(scale):
    rows = int(20_000 * scale)
    validate(random.random((rows, 2)), rows, cv=LeaveOneOut(), scoring="neg_mean_absolute_error")


def many_splits(scale):
    validate(
        random.random((100_000, 2)), 100_000, cv=ShuffleSplit(int(500 * scale), random_state=0)
    )


def wide_sparse(scale):
    from scipy import sparse

    rows = int(20_000 * scale)
    cells = (
        random.random(50 * rows),
        (np.arange(rows).repeat(50), random.integers(2**24, size=50 * rows)),
    )
    validate(sparse.csr_matrix(cells, shape=(rows, 2**24)), rows)


def few_values(scale):
    rows = int(500_000 * scale)
    validate(random.integers(3, size=(rows, 40), dtype=np.int8), rows)


def simulation(scale):
    for _ in range(int(500 * scale)):
        X, y = random.random((500, 10)), random.random(500)
        for train, test in KFold(2).split(X):
            DummyRegressor().fit(X[train], y[train]).score(X[test], y[test])


def pandas_loop(scale):
    import pandas as pd
    from sklearn.linear_model import Ridge

    X, y = pd.DataFrame(random.random((2000, 10))).add_prefix("c"), pd.Series(random.random(2000))
    for seed in range(int(500 * scale)):
        train, test, known, unknown = train_test_split(X, y, random_state=seed)
        centre = train.mean()
        Ridge().fit(train - centre, known).score(test - centre, unknown)


JOBS = [polars_frame, rounds, strings, lazy_images, image_arrays, leave_one_out, many_splits]
JOBS += [wide_sparse, few_values, simulation, pandas_loop]


def cost(*words):
    """The seconds of CPU, and the megabytes of the largest process."""
    child = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    assert os.waitstatus_to_exitcode(status) == 0, words
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def costs(*program):
    """The cost of a script under `python`, and under `probe run --save`."""
    from timing import PROBE

    with tempfile.TemporaryDirectory() as folder:
        saving = PROBE, "run", "--save", Path(folder, "saved")
        return cost(sys.executable, *program), cost(*saving, *program)


def main(names=(), scale="1"):
    from timing import print_row, print_table_head

    print_table_head("job", "plain, CPU seconds", "probed", "ratio", "added MB", "target")
    for name in names or [job.__name__ for job in JOBS]:
        plain, ours = costs(__file__, name, scale)
        added = ours[1] - plain[1]
        is_met = ours[0] <= 1.25 * plain[0] + 0.3 and added <= 100
        times = f"{plain[0]:.2f}", f"{ours[0]:.2f}", f"{ours[0] / plain[0]:.2f}x"
        print_row(name.replace("_", " "), *times, f"{added:.0f}", "met" if is_met else "missed")


if __name__ == "__main__":
    if sys.argv[1:]:
        globals()[sys.argv[1]](float(sys.argv[2]) if sys.argv[2:] else 1)
    else:
        main()
