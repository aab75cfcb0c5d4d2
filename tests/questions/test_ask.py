import re
import sys

import pytest
import sklearn
from installed import sklearn_from

from probe.questions.catalogue import question_files

EXPECTED = {
    "same-splits": "yes",
    "same-splits-across-calls": "no",
    "halving-same-splits": "no",
    "selector-same-splits": "no",
    "two-searches-same-splits": "no",
    "n-jobs-changes-splits": "no",
    "int-cv-shuffles": "no",
    "int-cv-stratifies": "yes",
    "int-cv-uses-groups": "no",
    "nested-cv-gets-groups": "no",
    "generator-cv-reusable": "no",
    "refit-uses-all-rows": "yes",
    "best-score-is-plain-mean": "yes",
    "seeded-folds-unchanged": "yes",
    "pipeline-refits-transformer": "yes",
    "sampler-touches-validation": "no",
    "clone-copies-random-state": "yes",
    "best-estimator-is-best-split": "no",
    "pooled-score-equals-mean": "no",
    "row-order-changes-folds": "yes",
    "halving-winner-ranked-first": "yes" if sklearn_from("1.10") else "no",
    "search-weights-scores": "yes" if sklearn_from("1.7") else "no",
}


def test_every_question_gets_its_answer_and_a_control_the_other_way(answers):
    assert {name: (a.word, a.reason) for name, a in answers.items()} == {
        name: (word, "") for name, word in EXPECTED.items() if name in answers
    }
    assert set(EXPECTED) - set(answers) <= {"sampler-touches-validation"}
    for answer in answers.values():
        assert answer.control.value is (answer.word == "no")
        assert answer.explanation and answer.trial.printed and not answer.contradiction


def test_bare_probe_fits_one_screen(cli):
    done = cli(env={"COLUMNS": "80", "NO_COLOR": "1"})
    lines = done.stdout.splitlines()
    assert (done.returncode, done.stderr) == (0, "")
    assert len(lines) < 24 and max(map(len, lines)) <= 80 and "\x1b" not in done.stdout
    assert "\nYES " in done.stdout and "with no seed" in done.stdout
    assert f"scikit-learn {sklearn.__version__}," in done.stdout
    assert "probe's own environment" in done.stdout
    maps = [re.findall(r"[A-Z] [A-Z] [A-Z]", line) for line in lines if "alpha=" in line]
    assert maps == [["A B C", "A B C", own] for own in ("A B C", "D E F", "G H I", "J K L")]


def test_a_narrow_terminal_keeps_every_map(command, monkeypatch):
    monkeypatch.setenv("COLUMNS", "30")
    out = command().out
    assert max(map(len, out.splitlines())) <= 30
    assert out.count("A B C") == 9 and "J K L" in out


def test_json_keeps_the_control_apart(command):
    done = command("--json", "-")
    (result,) = done.results
    assert (done.status, result["question"], result["answer"]) == (0, "same-splits", "yes")
    assert result["environment"]["sklearn"] == sklearn.__version__
    assert [(run["name"], run["verdict"], run["fits"]) for run in result["runs"]] == [
        ("GridSearchCV", "identical", 12),
        ("RandomizedSearchCV", "identical", 12),
    ]
    assert {finding["code"] for finding in result["findings"]} == {"not-repeatable"}
    assert [run["verdict"] for run in result["control"]["runs"]] == ["different"]


def test_an_expected_no_exits_with_0_and_several_answers_make_a_table(command, tmp_path):
    done = command("ask", "selector-same-splits", "int-cv-stratifies", "--json", "out.json")
    assert done.status == 0 and "splits-differ" in (tmp_path / "out.json").read_text()
    assert re.search(r"selector-same-splits +no .*int-cv-stratifies +yes", done.out, re.DOTALL)


def test_list_shows_whole_ids(command):
    assert set(question_files()) <= set(command("ask", "--list").out.split())


@pytest.mark.parametrize(
    ("words", "best"),
    [
        ("does cv shufle my data", "int-cv-shuffles"),
        ("same-split", "same-splits"),
        ("is the final model retrained", "refit-uses-all-rows"),
        ("parallel workers", "n-jobs-changes-splits"),
        ("Is SMOTE applied to the test fold in a Pipeline?", "sampler-touches-validation"),
        ("why is cross_val_predict r2 different from cross_val_score", "pooled-score-equals-mean"),
        ("does GridSearchCV use sample_weight when scoring", "search-weights-scores"),
    ],
)
def test_other_words_suggest_a_question_and_answer_none(command, words, best):
    done = command("ask", *words.split())
    assert (done.status, done.out) == (2, "")
    assert done.err.partition("The nearest:")[2].split()[0] == best


@pytest.mark.parametrize(
    "words",
    [
        "how do I plot a confusion matrix",
        "can GridSearchCV run on a GPU",
        "does cross_val_score work with Keras",
    ],
)
def test_words_that_match_nothing_well_are_offered_nothing(command, words):
    done = command("ask", *words.split())
    assert done.status == 2 and "probe ask --new" in done.err
    assert not set(question_files()) & set(done.err.split())


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["ask", "zzz\x1b[31m"], "probe ask --list"),
        (["ask", ""], "cannot be empty"),
        (["ask", "--all", "same-splits"], "not both"),
        (["ask", "--list", "--json", "-"], "no --json"),
        (["--json", "missing/out.json"], "cannot write"),
        (["--python", "nowhere"], "no interpreter or environment at nowhere"),
        (["cite", "nowhere.probe"], "neither a file nor a question"),
        (["cite", "same-splits", "int-cv-shuffles"], "one question at a time"),
        (["cite", "."], "cannot read"),
        (["cite", sys.executable], "not a split-probe recording"),
        (["cite", sys.executable, "--sklearn", "1.5"], "names its own versions"),
    ],
)
def test_bad_input_gets_a_message(command, words, message):
    done = command(*words)
    assert (done.status, done.out) == (2, "")
    assert message in done.err and "\x1b" not in done.err


def test_a_broken_environment_hides_no_other_and_is_no_pass(command, own_outcome):
    python = own_outcome.value.environment.python
    done = command("--python", "nowhere", "--python", python, "--json", "-")
    assert done.status == 2
    assert {r["label"]: r["answer"] for r in done.results} == {
        "nowhere": "unknown",
        str(python): "yes",
    }
