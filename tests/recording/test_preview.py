import random

import numpy as np
import pytest
from searches import Batched, only, seeded, unseeded
from sklearn.decomposition import NMF
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.model_selection import GridSearchCV, HalvingGridSearchCV, KFold
from sklearn.pipeline import Pipeline
from spy import Spy, numbered

import probe

X, y = numbered()
GRID = {"tag": [1, 2, 3]}


@pytest.mark.parametrize(
    "search",
    [
        GridSearchCV(Spy(), GRID, cv=3, n_jobs=2),
        GridSearchCV(Spy(), GRID, scoring=["accuracy", "f1"], refit="f1"),
        GridSearchCV(Pipeline([("model", Spy())]), {"model": [Spy(), Spy(tag=1)]}),
        GridSearchCV(Spy(), GRID, cv=KFold(shuffle=True, random_state=np.random.RandomState(0))),
        GridSearchCV(Spy(), GRID, cv=unseeded()),
        HalvingGridSearchCV(Spy(), GRID, cv=seeded(), factor=2, random_state=0, min_resources=12),
        probe.instrument(Batched)(Spy(), cv=unseeded()),
    ],
)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.UndefinedMetricWarning")
def test_it_foretells_the_real_fit_and_leaves_everything_alone(search, monkeypatch):
    before = dict(vars(search)), random.getstate()
    with monkeypatch.context() as patch:
        patch.setattr(Spy, "fit", lambda *args: pytest.fail("a model was trained"))
        dry = only(probe.preview(search, X, y).runs)
    assert (vars(search), random.getstate()) == before
    with probe.record() as recording:
        search.fit(X, y)
    real = only(recording.runs)
    assert (dry.verdict, dry.fingerprint) == (real.verdict, real.fingerprint)
    assert dry.fits[0].score is None


def test_it_is_labelled_everywhere(tmp_path, capsys):
    with probe.record() as around:
        dry = probe.preview(GridSearchCV(Spy(), GRID), X, y)
    dry.save(tmp_path / "dry")
    probe.load(tmp_path / "dry").show()
    for shown in (capsys.readouterr().out, repr(dry), dry._repr_html_()):
        assert "Preview" in shown
    assert not around.runs


def test_several_metrics_for_a_model_with_no_score_method():
    search = GridSearchCV(NMF(), {"n_components": [1, 2]}, scoring={"a": lambda *_: 0}, refit="a")
    assert only(probe.preview(search, X).runs).verdict == "identical"


def test_a_generator_is_refused_and_not_used_up():
    folds = seeded().split(X)
    with pytest.raises(probe.BadArgument, match="generator"):
        probe.preview(GridSearchCV(Spy(), GRID, cv=folds), X, y)
    assert len(list(folds)) == 3


def test_a_search_that_would_train_is_stopped():
    class OwnLoop(Batched):
        def fit(self, X, y):
            self.estimator.fit(X, y)

    with pytest.raises(probe.BadArgument, match="loop of its own"):
        probe.preview(OwnLoop(Spy()), X, y)
