"""`probe why` between the installed scikit-learn and an edited copy of it."""

import json
import sys

import pytest
from markdown_it import MarkdownIt

from probe.cli import main

DATA = """
import numpy as np
from sklearn.datasets import load_iris
from sklearn.metrics import mean_absolute_error
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import QuantileTransformer
X, y = load_iris(return_X_y=True)
"""
SMOOTHED = "print('patient Ann', GaussianNB({}).fit(X, y).predict_proba(X)[70, 1])\n"
ERROR = "print(mean_absolute_error(y, X[:, 3]))\n"


@pytest.fixture
def why(cli, edited, tmp_path):
    def run(code, *options, name="script.py"):
        (tmp_path / name).write_text(DATA + code if name.endswith(".py") else code)
        both = ["--python", sys.executable, "--python", edited]
        done = cli("why", *both, "--json", "out.json", *options, name)
        assert "Traceback" not in done.stderr
        return done, json.loads((tmp_path / "out.json").read_text())["results"]

    return run


def symbols(result):
    return [suspect["symbol"] for suspect in result["suspects"]]


def effects(result):
    return [experiment["effect"] for experiment in result["experiments"]]


def test_a_changed_default_is_found_and_tried_and_reformatting_is_no_suspect(why):
    done, (result,) = why(SMOOTHED.format(""))
    assert (done.returncode, result["what"]) == (1, ["output"])
    assert symbols(result) == ["GaussianNB(var_smoothing=)"] and effects(result) == ["reproduces"]
    assert result["call_path"][0] == "GaussianNB.fit"
    assert "var_smoothing=1e-9" in done.stdout and "not proof" in done.stdout
    assert "--experiments" not in done.stdout
    assert "patient Ann" in done.stdout and "Ann" not in json.dumps(result)


@pytest.mark.slow
def test_a_default_that_the_program_sets_is_no_suspect(why):
    _, (result,) = why(SMOOTHED.format("var_smoothing=1e-9") + ERROR)
    assert symbols(result) == ["mean_absolute_error"] and effects(result) == ["reproduces"]


@pytest.mark.slow
def test_a_changed_constant_is_found(why):
    scaled = "QuantileTransformer(n_quantiles=9, output_distribution='normal').fit_transform(X)"
    _, (result,) = why(f"print({scaled}.max())")
    assert symbols(result) == ["BOUNDS_THRESHOLD"] and effects(result) == ["reproduces"]


@pytest.mark.slow
def test_two_causes_are_tried_together(why):
    code = "print(mean_absolute_error(y, GaussianNB().fit(X, y).predict_proba(X)[:, 1]))"
    _, (result,) = why(code)
    assert effects(result) == ["moves", "moves", "reproduces"]
    assert symbols(result) == ["GaussianNB(var_smoothing=)", "mean_absolute_error"]


@pytest.mark.slow
def test_work_for_other_processes_is_traced_and_tried_too(why):
    _, (result,) = why("cross_val_score(GaussianNB(), X, y, scoring='neg_log_loss', n_jobs=2)")
    assert (result["what"], effects(result)) == (["scores"], ["reproduces"])
    assert "GaussianNB.fit" in result["call_path"]


@pytest.mark.slow
def test_without_an_experiment_the_cause_is_unknown(why):
    done, (result,) = why(ERROR, "--experiments", "0")
    assert symbols(result) == ["mean_absolute_error"] and "cause is unknown" in done.stdout
    assert "--experiments N allows more" in " ".join(done.stdout.split())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "outcome", "status"),
    [
        ("import sklearn; print(sklearn.__version__, X.sum())", "same", 0),
        ("print(np.random.rand())", "not repeatable", 3),
        ("", "unknown", 3),
        ("1 / 0", "unknown", 3),
        ("import os; os._exit(0)", "unknown", 2),
        ("import a_package_that_is_not_installed", "unknown", 2),
    ],
)
def test_no_change_has_no_suspects(why, code, outcome, status):
    done, (result,) = why(code)
    assert (result["outcome"], result["suspects"], done.returncode) == (outcome, [], status)


@pytest.mark.slow
def test_a_line_that_does_not_repeat_hides_no_change_in_another(why):
    _, (result,) = why("print(np.random.rand())\n" + ERROR)
    assert symbols(result) == ["mean_absolute_error"] and result["not_repeatable"]


@pytest.mark.slow
def test_a_program_that_takes_the_tracing_hook_gets_no_suspects(why):
    done, (result,) = why("import sys; sys.settrace(None)\n" + ERROR)
    assert "cause is unknown" in done.stdout
    assert (result["outcome"], result["suspects"]) == ("changed", []) and "hook" in result["error"]


@pytest.mark.slow
def test_an_exception_in_a_notebook_is_explained(why):
    source = DATA + "assert mean_absolute_error([0], [1]) == 1"
    cell = {"cell_type": "code", "source": source, "metadata": {}}
    notebook = json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4})
    _, (result,) = why(notebook, name="book.ipynb")
    assert "raised AssertionError at book.ipynb" in result["details"][1]
    assert symbols(result) == ["mean_absolute_error"] and effects(result) == ["reproduces"]


@pytest.mark.slow
def test_markdown_holds_no_output_no_path_and_no_markup_of_the_users(why, edited):
    code = SMOOTHED.format("") + "cross_val_score(GaussianNB(), X, y, scoring='neg_log_loss')"
    done, _ = why(code, "--markdown", name="@you [a](b) `c`.py")
    tokens = MarkdownIt().parse(done.stdout)
    inline = [child for token in tokens for child in token.children or ()]
    assert [token.type for token in inline if "@you" in token.content] == ["code_inline"]
    assert [token.info for token in tokens if token.type == "fence"] == ["diff"]
    assert not any(text in done.stdout for text in ("Ann", edited, sys.prefix))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--sklearn", "1.5.2", __file__], "two or more"),
        (["--sklearn", "1.4,1.5"], "name a script"),
        (["--sklearn", "1.4,1.5", "nowhere.py"], "no script"),
        (["--tolerance", "nan", __file__], "--tolerance"),
        (["--experiments", "-1", __file__], "--experiments"),
        (["--markdown", "--json", "-", __file__], "both write"),
        (["--json", __file__, __file__], "already uses"),
    ],
)
def test_bad_input_gets_a_message(words, message, capsys):
    assert main(["why", *words]) == 2 and message in capsys.readouterr().err
