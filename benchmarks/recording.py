"""Recording and judging, beside a plain fit and the other ways of learning the splits."""

import numpy as np
from sklearn.dummy import DummyRegressor
from sklearn.model_selection import cross_validate
from timing import best_times, peak_megabytes, print_row, print_table_head
from workloads import FOLDS, dummy_search, floats

import probe


class Spy(DummyRegressor):
    """Keeps the row numbers that it finds in the first column."""

    seen: list = []  # noqa: RUF012

    def fit(self, X, y):
        Spy.seen.append(X[:, 0].astype(np.int64))
        return super().fit(X, y)

    def score(self, X, y):
        Spy.seen.append(X[:, 0].astype(np.int64))
        return super().score(X, y)


def ways(X, y, candidates):
    def spy():
        dummy_search(candidates, Spy(strategy="constant")).fit(X, y)
        seen, Spy.seen = Spy.seen[:-1], []
        assert all(np.array_equal(rows, seen[place % 10]) for place, rows in enumerate(seen))

    def indices_loop():
        models = [DummyRegressor(strategy="constant", constant=c) for c in range(candidates)]
        found = [cross_validate(m, X, y, cv=FOLDS, return_indices=True)["indices"] for m in models]
        for each in found:
            for side in each:
                assert all(map(np.array_equal, each[side], found[0][side]))

    return {
        "plain fit": lambda: dummy_search(candidates).fit(X, y),
        "`probe.assert_same_splits`": lambda: probe.assert_same_splits(
            dummy_search(candidates), X, y
        ),
        "spy estimator": spy,
        "`cross_validate(return_indices=True)` loop": indices_loop,
    }


def main():
    print_table_head("job", "way", "seconds", "against plain", "added MB")
    for rows, candidates in ((1_000_000, 20), (150, 2_000)):
        X, y = floats(rows)
        X[:, 0] = np.arange(rows)
        work = ways(X, y, candidates)
        times, peaks = best_times(work, rounds=5), {n: peak_megabytes(w) for n, w in work.items()}
        for name in work:
            ratio, added = times[name] / times["plain fit"], peaks[name] - peaks["plain fit"]
            job = f"{rows:,} rows, {candidates:,} candidates"
            print_row(job, name, f"{times[name]:.2f}", f"{ratio:.3f}x", f"{added:.1f}")


if __name__ == "__main__":
    main()
