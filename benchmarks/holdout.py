"""What recording adds to a holdout job, beside splitguard, which also hooks every fit."""

import splitguard
from sklearn import model_selection
from sklearn.linear_model import Ridge
from sklearn.preprocessing import StandardScaler
from timing import peak_megabytes, print_row, print_table_head, warm_times
from workloads import floats

import probe


def main():
    X, y = floats(500_000)

    def plain():
        # Looked up now, because splitguard replaces the function in its module.
        train, test, y_train, y_test = model_selection.train_test_split(X, y, random_state=0)
        scaler = StandardScaler()
        Ridge().fit(scaler.fit_transform(train), y_train).score(scaler.transform(test), y_test)

    def ours():
        with probe.record() as recording:
            plain()
        assert recording.runs and not recording.findings

    def theirs():
        with splitguard.guard(policy="raise"):
            plain()

    ways = {"plain": plain, "split-probe": ours, "splitguard": theirs}
    times, peaks = (
        warm_times(ways, rounds=3),
        {name: peak_megabytes(way) for name, way in ways.items()},
    )
    print_table_head("500,000 x 10 holdout", "seconds", "added seconds", "added MB")
    for name in ways:
        added = f"{times[name] - times['plain']:.2f}", f"{peaks[name] - peaks['plain']:.0f}"
        print_row(name, f"{times[name]:.2f}", *added)


if __name__ == "__main__":
    main()
