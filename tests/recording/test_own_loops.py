"""Libraries that run folds in loops of their own, tested for real. The dev extra installs them."""

import numpy as np
import pytest
from searches import as_journal, both_seeds, only, seeded, unseeded
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression, Ridge, SGDClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_score, train_test_split
from spy import numbered, read_journal

import probe

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore")]

X, y = make_classification(120, flip_y=0.2, random_state=0)
FOLDS = list(seeded().split(X))


def recorded(work):
    with probe.record() as recording:
        work()
    assert not recording.log.gaps
    return recording


@both_seeds
def test_optuna_pruning(cv, verdict):
    from optuna.distributions import FloatDistribution
    from optuna_integration import OptunaSearchCV

    space = {"alpha": FloatDistribution(0.01, 1)}
    search = OptunaSearchCV(
        SGDClassifier(), space, cv=cv, enable_pruning=True, max_iter=2, n_trials=3
    )
    run = only(recorded(lambda: search.fit(X, y)).runs)
    assert (run.name, run.verdict, run.candidates, run.refit.rows) == (
        "OptunaSearchCV",
        verdict,
        3,
        120,
    )


def cross_validate_with(library, params, **options):
    import lightgbm
    import xgboost

    if library == "xgboost":
        return xgboost.cv(params, xgboost.DMatrix(X, y), 2, **options)
    return lightgbm.cv({"verbose": -1, **params}, lightgbm.Dataset(X, y), 2, **options)


@pytest.mark.parametrize("library", ["xgboost", "lightgbm"])
class TestBoosters:
    def test_their_folds_have_the_fingerprint_of_scikit_learns(self, library):
        def work():
            cross_validate_with(library, {}, folds=FOLDS)
            cross_val_score(Ridge(), X, y, cv=FOLDS)

        theirs, ours = recorded(work).runs
        assert (theirs.name, theirs.fingerprint) == (f"{library}.cv", ours.fingerprint)
        assert all(fit.score > 0 for fit in theirs.fits)

    @pytest.mark.parametrize(("seeds", "verdict"), [((0, 0), "identical"), ((0, 1), "different")])
    def test_a_loop_over_settings(self, library, seeds, verdict):
        def work():
            for depth, seed in zip((2, 3), seeds, strict=True):
                cross_validate_with(library, {"max_depth": depth}, nfold=3, seed=seed)

        assert only(recorded(work).runs).verdict == verdict

    @pytest.mark.parametrize("watched", ["test", "validation"])
    def test_stopping_early_on_the_test_rows(self, library, watched):
        import lightgbm
        import xgboost

        def work():
            rest, test, y_rest, y_test = train_test_split(X, y, random_state=0)
            train, valid, y_train, y_valid = train_test_split(rest, y_rest, random_state=0)
            rows = [(test, y_test) if watched == "test" else (valid, y_valid)]
            if library == "xgboost":
                model = xgboost.XGBClassifier(early_stopping_rounds=2)
                model.fit(train, y_train, eval_set=rows, verbose=False)
            else:
                stop = [lightgbm.early_stopping(2, verbose=False)]
                model = lightgbm.LGBMClassifier(verbose=-1)
                model.fit(train, y_train, eval_set=rows, callbacks=stop)
            model.score(test, y_test)

        codes = [finding.code for finding in recorded(work).findings]
        assert codes == (["chosen-on-test-rows"] if watched == "test" else [])

    def test_the_native_interface_on_a_holdout(self, library):
        import lightgbm
        import xgboost

        def work():
            train, test, y_train, y_test = train_test_split(X, y, random_state=0)
            if library == "xgboost":
                predicted = xgboost.train({}, xgboost.DMatrix(train, y_train), 2).predict(
                    xgboost.DMatrix(test)
                )
            else:
                predicted = lightgbm.train(
                    {"verbose": -1}, lightgbm.Dataset(train, y_train), 2
                ).predict(test)
            scores.append(roc_auc_score(y_test, predicted))

        scores = []
        run = only(recorded(work).runs)
        assert (run.name, [only(run.fits).score]) == ("train_test_split", scores)


def test_flaml():
    from flaml import AutoML

    options = {"estimator_list": ["rf", "lgbm"], "max_iter": 4, "eval_method": "cv", "n_splits": 3}
    run = only(recorded(lambda: AutoML().fit(X, y, metric="accuracy", verbose=0, **options)).runs)
    assert (run.name, run.verdict) == ("AutoML", "identical")
    assert sorted(np.concatenate([test for _, test in run.as_cv()])) == list(range(120))


def test_nilearn():
    from nibabel import Nifti1Image
    from nilearn.decoding import Decoder

    images = Nifti1Image(X.T.reshape(2, 2, 5, 120), np.eye(4))
    mask = Nifti1Image(np.ones((2, 2, 5), np.int8), np.eye(4))
    decoder = Decoder("svc", mask, cv=seeded(), screening_percentile=100, param_grid={"C": [1, 10]})
    run = only(recorded(lambda: decoder.fit(images, y)).runs)
    assert (run.name, run.verdict, run.candidates) == ("Decoder", "identical", 2)
    assert run.splitter.text.startswith("KFold(n_splits=3")
    np.testing.assert_equal(run.as_cv(), FOLDS)


def test_nilearn_with_a_model_that_has_folds_of_its_own():
    from nibabel import Nifti1Image
    from nilearn.decoding import Decoder

    images = Nifti1Image(X.T.reshape(2, 2, 5, 120), np.eye(4))
    mask = Nifti1Image(np.ones((2, 2, 5), np.int8), np.eye(4))
    decoder = Decoder("logistic", mask, cv=seeded(), screening_percentile=100)
    outer, *inner = recorded(lambda: decoder.fit(images, y)).runs
    assert outer.name == "Decoder"
    np.testing.assert_equal(outer.as_cv(), FOLDS)
    assert [(run.name, run.parent) for run in inner] == [("LogisticRegressionCV", outer)] * 3


@pytest.mark.parametrize("scheduler", ["threading", "synchronous"])
def test_dask_ml(spy, scheduler):
    from dask_ml.model_selection import GridSearchCV

    search = GridSearchCV(spy, {"tag": [1, 2, 3]}, cv=unseeded(), scheduler=scheduler)
    run = only(recorded(lambda: search.fit(*numbered(60))).runs)
    assert (run.verdict, run.candidates) == ("identical", 3)
    assert as_journal(run) == read_journal(spy.journal)


def test_skore():
    from skore import CrossValidationReport

    def work():
        CrossValidationReport(LogisticRegression(), X, y, splitter=seeded()).metrics.accuracy()

    run = only(recorded(work).runs)
    assert run.verdict == "single"
    np.testing.assert_equal(run.as_cv(), FOLDS)
