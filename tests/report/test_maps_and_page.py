import re

import numpy as np
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    TimeSeriesSplit,
    cross_val_score,
    train_test_split,
)
from sklearn.preprocessing import StandardScaler

from probe.report.html_report import html_page
from probe.report.maps import fold_map

random = np.random.RandomState(0)
X, y = random.normal(size=(24, 3)), random.normal(size=24)
SCATTERED = np.arange(24) % 6


def drawn(recording, place=0):
    """Each band as text: X at fault, # test, and . train."""
    run = recording.runs[place]
    findings = [each for each in recording.findings if run in (each.run, *each.other_runs)]
    picture = fold_map(run, recording, findings, bins=24, most_bands=10)
    bands = [
        np.select([b.at_fault, b.test > 0, b.train > 0], list("X#."), " ") for b in picture.bands
    ]
    return picture.axis, ["".join(band) for band in bands]


def test_rows_are_ordered_by_group_and_only_split_groups_are_marked(recorded):
    def scored(cv):
        return recorded(lambda: cross_val_score(DummyRegressor(), X, y, groups=SCATTERED, cv=cv))

    axis, bands = drawn(scored(GroupKFold(2)))
    assert axis == "rows, ordered by group"
    assert all(re.fullmatch(r"(####|\.\.\.\.)+", band) for band in bands)
    test = np.array([0, 6, 12, 18, 1])  # All of group 0, and one row of group 1.
    assert drawn(scored([(np.setdiff1d(np.arange(24), test), test)]))[1] == ["####X" + "." * 19]


def test_rows_are_ordered_by_time_and_those_from_the_future_are_marked(recorded):
    def scored(time):
        cv = TimeSeriesSplit(2)
        return recorded(lambda: cross_val_score(DummyRegressor(), X, y, cv=cv), time=time)

    axis, bands = drawn(scored(np.arange(24)[::-1]))
    assert (axis, bands[0]) == ("rows, ordered by time", " " * 8 + "#" * 8 + "X" * 8)
    assert drawn(scored(np.arange(24)))[1][0] == "." * 8 + "#" * 8 + " " * 8


def test_the_rows_that_a_step_learned_from_are_marked_in_each_run(recorded):
    def work():
        scaled = StandardScaler().fit(X[:18]).transform(X)
        cross_val_score(DummyRegressor(), scaled, y, cv=KFold(2))
        A, B, a, b = train_test_split(scaled, y, test_size=8, shuffle=False)
        DummyRegressor().fit(A, a).score(B, b)

    recording = recorded(work)
    assert drawn(recording) == ("rows", ["X" * 12 + "." * 12, "." * 12 + "X" * 6 + "#" * 6])
    assert drawn(recording, 1)[1] == ["." * 16 + "XX" + "#" * 6]


@pytest.mark.parametrize("is_faulty", [True, False])
def test_the_page_leads_with_findings_and_gives_a_faulty_run_no_green(recorded, shown, is_faulty):
    cv = 2 if is_faulty else list(GroupKFold(2).split(X, y, SCATTERED))
    search = GridSearchCV(DummyRegressor(), {"strategy": ["mean", "median"]}, cv=cv)
    recording = recorded(lambda: search.fit(X, y), groups=SCATTERED)
    page = html_page(recording).partition("</style>")[2]
    top = page.partition("<h2>Runs")[0]
    assert ("<h1>Found 1 error" in top) == ("group-on-both-sides" in top) == is_faulty
    assert ('<mark class="identical">' in page) != is_faulty
    assert ("at fault" in page) == ("X at fault" in shown(recording, full=True)) == is_faulty
    assert "<span>0</span><span>12</span><span>23</span>" in page
    assert "search.fit" not in page + recording._repr_html_()
