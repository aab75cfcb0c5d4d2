import inspect
import pickle

import numpy as np
import pytest
import sklearn
from installed import needs_sklearn
from searches import Batched, only, seeded, unseeded
from sklearn.base import clone
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from spy import Spy, numbered

import probe

X, y = numbered()
Instrumented = probe.instrument(GridSearchCV)


def make(cls=Instrumented, **options):
    return cls(RidgeClassifier(), {"alpha": [1, 2]}, **{"cv": seeded(), **options})


def test_it_looks_like_the_plain_class():
    assert repr(make()) == repr(make(GridSearchCV))
    assert make().get_params().keys() == make(GridSearchCV).get_params().keys()
    assert inspect.signature(Instrumented.fit) == inspect.signature(GridSearchCV.fit)
    assert probe.instrument(Instrumented) is probe.instrument(GridSearchCV) is Instrumented


def test_a_clone_is_instrumented_and_unfitted():
    copy = clone(make().fit(X, y))
    assert not hasattr(copy, "recording_")
    copy.fit(X, y).recording_.assert_same_splits()


@pytest.mark.parametrize("protocol", [0, pickle.HIGHEST_PROTOCOL])
def test_pickling(protocol):
    fitted = pickle.loads(pickle.dumps(make(), protocol)).fit(X, y)
    restored = pickle.loads(pickle.dumps(fitted, protocol))
    assert type(restored) is Instrumented
    assert restored.recording_.runs[0].fingerprint == fitted.recording_.runs[0].fingerprint
    assert not restored.recording_.runs[0].fits[0].train.flags.writeable
    np.testing.assert_equal(restored.predict(X), fitted.predict(X))


def test_each_fit_gets_a_new_recording():
    search = make(cv=unseeded())
    first, second = (search.fit(X, y).recording_ for _ in range(2))
    assert only(first.runs).fingerprint != only(second.runs).fingerprint


def test_in_a_pipeline_in_workers_under_another_recording():
    model = make_pipeline(StandardScaler(), make())
    with probe.record() as recording:
        fitted = cross_validate(model, X, y, cv=2, n_jobs=2, return_estimator=True)["estimator"]
    assert [run.verdict for run in recording.runs] == ["single", "identical", "identical"]
    own = only(fitted[0][-1].recording_.runs)
    assert own.parent is None
    assert sorted(np.concatenate(own.as_cv()[0])) == list(range(15))


@needs_sklearn("1.4")
def test_metadata_routing():
    groups, weights = np.arange(30) // 5, np.linspace(1, 2, 30)

    def fit(cls):
        model = RidgeClassifier().set_fit_request(sample_weight=True)
        search = cls(
            model.set_score_request(sample_weight=False), {"alpha": [1, 2]}, cv=GroupKFold(3)
        )
        return search.fit(X, y, groups=groups, sample_weight=weights)

    with sklearn.config_context(enable_metadata_routing=True):
        ours, plain = fit(Instrumented), fit(GridSearchCV)
    ours.recording_.assert_same_splits()
    np.testing.assert_equal(ours.best_estimator_.coef_, plain.best_estimator_.coef_)


def test_several_metrics():
    search = make(scoring=["accuracy", "f1"], refit="f1").fit(X, y)
    assert search.recording_.runs[0].fits[0].score == search.cv_results_["split0_test_accuracy"][0]


def test_callbacks_are_called_as_without_the_probe():
    callback = pytest.importorskip("sklearn.callback")

    class Counter(callback.FitCallback):
        def __init__(self):
            self.events = []

        def setup(self, estimator, context):
            self.events.append("setup")

        def on_fit_task_begin(self, estimator, context):
            self.events.append(context.task_name)

        def on_fit_task_end(self, estimator, context):
            self.events.append("end")

        def teardown(self, estimator, context):
            self.events.append("teardown")

    ours, plain, dry = Counter(), Counter(), Counter()
    make().set_callbacks(ours).fit(X, y).recording_.assert_same_splits()
    make(GridSearchCV).set_callbacks(plain).fit(X, y)
    probe.preview(make(GridSearchCV).set_callbacks(dry), X, y)
    assert ours.events == plain.events != dry.events == []


def test_a_subclass_of_an_instrumented_class():
    class Mine(probe.instrument(Batched)):
        pass

    assert only(Mine(Spy(), cv=unseeded()).fit(X, y).recording_.runs).verdict == "different"


def test_a_failed_fit_keeps_its_recording():
    search = Instrumented(Spy(), {"fail": [False, True]}, cv=2, error_score="raise")
    with pytest.raises(RuntimeError):
        search.fit(X, y)
    run = only(search.recording_.runs)
    assert (run.verdict, len(run.fits), run.expected_fits) == ("unknown", 3, 4)


@pytest.mark.parametrize(("thing", "words"), [(make(), "not an instance"), (int, "no fit")])
def test_wrong_calls(thing, words):
    with pytest.raises(probe.BadArgument, match=words):
        probe.instrument(thing)
