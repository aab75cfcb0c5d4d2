"""What the tools must show about scikit-learn's own past."""

import re

import pytest

from probe.environments.releases import parse_spec
from probe.environments.selection import Choice
from probe.source.installed import codebase_of
from probe.source.links import link_to
from probe.source.statements import pick

pytestmark = pytest.mark.releases


def by_release(output):
    _, *parts = re.split(r"^(\d\S+)  ", output, flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def added(text):
    return "\n".join(re.findall(r"^ +\d+ \+(.*)", text, re.MULTILINE))


def test_run_search_appeared_in_0_20(probe):
    release, text = next(iter(by_release(probe("history", "BaseSearchCV._run_search")[1]).items()))
    assert release == "0.20.0"
    assert "appeared" in text


def test_history_of_the_search_loop(probe):
    changes = by_release(probe("history", "BaseSearchCV.fit")[1])
    assert "for train, test in cv.split(" in added(changes["0.18.0"])
    assert "list(cv.split(" in added(changes["0.18.1"])
    assert "renamed from BaseSearchCV._fit" in changes["0.19.0"]
    assert "product(" in added(changes["0.19.0"])
    assert "def evaluate_candidates(" in added(changes["0.20.0"])
    assert "def evaluate_candidates(candidate_params, cv=None" in added(changes["0.24.0"])
    assert "list(cv.split(" in added(changes["1.9.0"])
    assert "0.18.2" not in changes
    iid = by_release(probe("history", "BaseSearchCV", "--match", "iid")[1])
    assert "iid = False" in added(iid["0.22.0"])


def test_a_file_renamed_between_releases(probe):
    changes = by_release(probe("history", "BaseLibSVM.fit", "--brief")[1])
    assert "moved from sklearn/svm/base.py to sklearn/svm/_base.py" in changes["0.22.0"]


def test_a_release_that_lacks_a_name_says_so(probe):
    status, _, errors = probe("source", "_run_search", "--sklearn", "0.19")
    assert status == 2
    assert "scikit-learn 0.19.2 has no definition named _run_search" in errors


@pytest.mark.parametrize("release", ["0.18.0", *parse_spec("minors")])
def test_the_deciding_line_is_found_and_linked(release):
    search = codebase_of(Choice(release, release)).find("BaseSearchCV")
    assert search.module.name == "sklearn.model_selection._search"
    assert link_to(pick(search, "cv.split(")[0]).url


@pytest.mark.parametrize(("release", "splits"), [("0.18.0", 4), ("0.18.1", 1), ("0.24", 1)])
def test_trace_counts_splits_on_old_releases(probe, release, splits):
    status, output, _ = probe("trace", "--sklearn", release)
    assert status == 0
    assert re.findall(r"(\d+)x\W+KFold\.split", output) == [str(splits)]
    assert re.findall(r"(\d+)x\W+_fit_and_score", output) == ["12"]
