"""Against the real libraries, which the dev extra installs."""

import random

import joblib
import pytest
from searches import as_journal, both_seeds, only, seeded, unseeded
from sklearn.model_selection import GridSearchCV, cross_val_score
from spy import Spy, numbered, read_journal

import probe

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore")]

X, y = numbered(40)


def run_of(search):
    with probe.record() as recording:
        search.fit(X, y)
    return only(recording.runs)


def optuna_search(model, name, **options):
    from optuna.distributions import IntDistribution
    from optuna_integration import OptunaSearchCV

    return OptunaSearchCV(model, {name: IntDistribution(1, 10**6)}, n_trials=4, **options)


@both_seeds
def test_skopt(spy, cv, verdict):
    from skopt import BayesSearchCV

    # Its default optimiser does not run on scikit-learn 1.10.
    run = run_of(
        BayesSearchCV(
            spy,
            {"tag": (0, 20)},
            optimizer_kwargs={"base_estimator": "ET"},
            n_iter=4,
            n_points=2,
            random_state=0,
            cv=cv,
        )
    )
    assert (run.verdict, run.candidates, run.fits[-1].round) == (verdict, 4, 1)
    assert as_journal(run) == read_journal(spy.journal)


@both_seeds
@pytest.mark.parametrize("options", [{}, {"n_jobs": 2}, {"subsample": 0.6}], ids=str)
def test_optuna_search(spy, cv, verdict, options):
    run = run_of(optuna_search(spy, "tag", cv=cv, **options))
    assert (run.name, run.verdict, run.candidates) == ("OptunaSearchCV", verdict, 4)
    assert as_journal(run) == read_journal(spy.journal)


@both_seeds
@pytest.mark.parametrize("n_jobs", [1, 2])
def test_optuna_study(spy, cv, verdict, n_jobs):
    import optuna

    def objective(trial):
        model = Spy(spy.journal, trial.suggest_int("tag", 0, 10**6))
        return cross_val_score(model, X, y, cv=cv).mean()

    with probe.record() as recording:
        optuna.create_study().optimize(objective, n_trials=4, n_jobs=n_jobs)
    run = only(recording.runs)
    assert (run.name, run.verdict) == ("Study", verdict)
    assert as_journal(run) == read_journal(spy.journal)


@pytest.mark.parametrize(
    ("seeds", "verdict"),
    [(lambda number: [0, 1], "identical"), (lambda number: [0][: number % 2], "unknown")],
    ids=["each trial repeats its folds", "some trials show no fit"],
)
def test_a_trial_is_one_candidate(seeds, verdict):
    import optuna

    def objective(trial):
        for seed in seeds(trial.number):
            cross_val_score(Spy(tag=trial.number), X, y, cv=seeded(seed=seed))
        return 0

    study = optuna.create_study()
    study.optimize(lambda trial: 0, n_trials=2)
    with probe.record() as recording:
        study.optimize(objective, n_trials=4)
    assert only(recording.runs).verdict == verdict


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_genetic_search(spy, n_jobs):
    from sklearn_genetic import GASearchCV
    from sklearn_genetic.space import Integer

    random.seed(0)  # It has no seed of its own.
    space = {"tag": Integer(0, 20), "fail": Integer(0, 0)}
    options = {"population_size": 4, "generations": 2, "n_jobs": n_jobs, "verbose": False}
    run = run_of(GASearchCV(spy, param_grid=space, cv=unseeded(), **options))
    seen = read_journal(spy.journal)
    assert as_journal(run) == seen
    assert run.verdict == ("identical" if len({str(row[1:]) for row in seen}) == 3 else "different")


@pytest.mark.parametrize("processes", [True, False])
def test_dask(spy, processes):
    from distributed import Client, LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "protocol": "tcp"}
    inner = GridSearchCV(spy, {"tag": [1, 2]}, cv=unseeded(2), n_jobs=2)
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, processes=processes, **options) as cluster,
        Client(cluster),
        joblib.parallel_backend("dask"),
        probe.record() as recording,
    ):
        inner.fit(X, y)
        cross_val_score(inner, X, y, cv=2, n_jobs=2, scoring="accuracy")
    assert [run.verdict for run in recording.runs] == ["identical", "single", *["identical"] * 2]
    searches = [run for run in recording.runs if run.candidates > 1]
    assert sorted(row for run in searches for row in as_journal(run)) == read_journal(spy.journal)


@pytest.mark.parametrize(("second_seed", "verdict"), [(0, "identical"), (1, "different")])
@pytest.mark.parametrize("way", ["again", "loaded", "ask and tell"])
def test_a_study_that_is_resumed_is_one_study(way, second_seed, verdict, tmp_path):
    import optuna

    def objective(trial, seed):
        return cross_val_score(Spy(tag=trial.number), X, y, cv=seeded(seed=seed)).mean()

    place = {
        "study_name": "one",
        "storage": f"sqlite:///{tmp_path / 'db'}" if way == "loaded" else None,
    }
    with probe.record() as recording:
        study = optuna.create_study(**place)
        study.optimize(lambda trial: objective(trial, 0), n_trials=2)
        study = optuna.load_study(**place) if way == "loaded" else study
        if way == "ask and tell":
            trial = study.ask()
            study.tell(trial, objective(trial, second_seed))
        else:
            study.optimize(lambda trial: objective(trial, second_seed), n_trials=1)
    run = only(recording.runs)
    assert (run.verdict, run.candidates) == (verdict, 3)


def test_pruned_trials_are_compared_as_far_as_they_got():
    import optuna

    def objective(trial):
        for fold in seeded().split(X):
            score = cross_val_score(Spy(tag=trial.number), X, y, cv=[fold])[0]
            if trial.number == 1:
                raise optuna.TrialPruned
        return score

    with probe.record() as recording:
        optuna.create_study().optimize(objective, n_trials=3)
    judgement = only(recording.runs).judgement
    assert (judgement.verdict, judgement.stopped_early) == ("identical", 1)
