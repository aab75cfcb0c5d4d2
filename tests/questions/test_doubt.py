"""scikit-learn is really broken here, in ways that must never end in a wrong answer."""

import itertools
import sys
from dataclasses import replace

import pytest
from installed import needs_sklearn
from sklearn import model_selection
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import KFold, StratifiedKFold, _search, _validation

from probe.questions.answers import conclude
from probe.questions.crosscheck import disagreement
from probe.questions.experiments import int_cv_shuffles
from probe.questions.identifying import find_questions
from probe.questions.shipped_table import shipped_table


def ask(command, question="same-splits"):
    done = command("ask", question, "--json", "-")
    (result,) = done.results
    return done.status, result["answer"], result["reason"] or result["contradiction"]


@pytest.fixture
def splits_per_candidate(monkeypatch):
    """Brings back the loop of 0.18.0."""
    split = KFold.split  # Unhooked: the recorder doubts a search if outside code splits for it.

    def product(*iterables):
        names = sys._getframe(1).f_locals
        if "candidate_params" not in names:
            return itertools.product(*iterables)
        return [
            (each, fold)
            for each in iterables[0]
            for fold in enumerate(split(names["cv"], names["X"]))
        ]

    monkeypatch.setattr(_search, "product", product)


def test_a_search_that_splits_again_gives_no_and_contradicts_the_table(
    command, splits_per_candidate
):
    status, answer, note = ask(command)
    assert (status, answer) == (1, "no") and "the shipped table has yes" in note
    cited = command("cite", "same-splits")
    assert cited.status == 1 and cited.out.startswith("**No**")
    assert "This is unexpected" in cited.out and "assert not experiment()" in cited.out


def test_a_shuffle_that_repeats_itself_proves_nothing(command, monkeypatch, splits_per_candidate):
    monkeypatch.setattr(
        KFold, "random_state", property(lambda _: 0, lambda *_: None), raising=False
    )
    status, answer, reason = ask(command)
    assert (status, answer) == (3, "unknown") and "did not come out the other way" in reason


def test_rows_that_change_between_the_recorder_and_the_model_give_unknown(command, monkeypatch):
    cut = _validation._safe_split

    def reversing(estimator, X, y, indices, *rest):
        return cut(estimator, X, y, indices[::-1], *rest)

    monkeypatch.setattr(_validation, "_safe_split", reversing)
    status, answer, reason = ask(command)
    assert (status, answer) == (3, "unknown") and "saw different rows" in reason


def test_fits_that_the_recorder_cannot_see_give_unknown(command, monkeypatch):
    fit = _search._fit_and_score
    monkeypatch.setattr(_search, "_fit_and_score", lambda *args, **options: fit(*args, **options))
    assert ask(command) == (3, "unknown", "the recorder saw no fits")


def test_a_verdict_that_contradicts_the_spy_is_a_disagreement(answers):
    for name in ("same-splits", "selector-same-splits", "n-jobs-changes-splits"):
        trial, reading = answers[name].trial, answers[name].question.recorder
        assert not disagreement(trial, reading)
        assert "does not bear out" in disagreement(replace(trial, value=not trial.value), reading)


@needs_sklearn("1.1")  # Before, a search in which every fit failed went on.
def test_a_crash_is_unknown_is_not_cited_and_spares_the_other_questions(command, monkeypatch):
    monkeypatch.setattr(KernelRidge, "fit", lambda *_: 1 / 0)
    done = command("ask", "selector-same-splits", "int-cv-stratifies", "--json", "-")
    assert (done.status, [result["answer"] for result in done.results]) == (3, ["unknown", "yes"])
    cited = command("cite", "selector-same-splits")
    assert (cited.status, cited.out) == (3, "") and "crashed" in cited.err


def test_an_experiment_that_returns_nothing_is_not_a_no(command, monkeypatch):
    monkeypatch.setattr(int_cv_shuffles, "experiment", lambda *_: None)
    assert ask(command, "int-cv-shuffles")[:2] == (3, "unknown")


def test_a_missing_feature_is_not_applicable(command, monkeypatch):
    monkeypatch.delattr("sklearn.feature_selection.SequentialFeatureSelector")
    assert ask(command, "selector-same-splits")[1] == "n/a"


def test_an_answer_that_no_release_gave_is_cited_without_an_explanation(command, monkeypatch):
    check = _validation.check_cv

    def shuffling(cv, *args, **options):
        return check(StratifiedKFold(5, shuffle=True) if cv == 5 else cv, *args, **options)

    monkeypatch.setattr(_validation, "check_cv", shuffling)
    cited = command("cite", "int-cv-shuffles")
    assert cited.status == 1 and "? **Yes** on" in cited.out and "**Why" not in cited.out


def test_a_splitter_that_changed_is_named_and_linked(command, monkeypatch):
    split = model_selection.TimeSeriesSplit.split

    def last_first(*args, **options):
        return reversed(list(split(*args, **options)))

    monkeypatch.setattr(model_selection.TimeSeriesSplit, "split", last_first)
    cited = command("cite", "seeded-folds-unchanged").out
    assert cited.startswith("**No**") and "shipped table): `TimeSeriesSplit()`." in cited
    assert "[`TimeSeriesSplit`](https://github.com/" in cited


def test_the_table_never_supplies_an_answer(own_outcome):
    questions = find_questions(["same-splits", "seeded-folds-unchanged"])
    table = replace(shipped_table(), answers={"same-splits": {"1.0.0": "no"}}, fingerprints={})
    main, seeded = conclude([own_outcome], questions, table)
    assert (main.word, main.contradiction) == ("yes", "the shipped table has no for 1.0.0")
    assert seeded.word == "unknown"


@pytest.mark.slow
def test_a_process_that_dies_keeps_its_finished_answers(cli, tmp_path, own_outcome):
    (tmp_path / "sitecustomize.py").write_text(
        "import os, sys\n"
        "sys.addaudithook(lambda event, args: event == 'import'"
        " and args[0] == 'sklearn.semi_supervised' and os._exit(7))\n"
    )
    python = own_outcome.value.environment.python
    words = ["ask", "same-splits", "int-cv-shuffles", "--python", python, "--python", "nowhere"]
    out = cli(*words, env={"PYTHONPATH": str(tmp_path), "COLUMNS": "200"}).stdout
    first, second = out.split("(int-cv-shuffles)")
    assert " yes " in first and "exit status 7" in second and second.count(" unknown ") == 2
