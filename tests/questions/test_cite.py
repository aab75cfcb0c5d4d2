import html
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import sklearn
from markdown_it import MarkdownIt
from sklearn.base import BaseEstimator
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score

import probe
from probe.questions.deciding_lines import deciding_lines
from probe.questions.shipped_table import shipped_table
from probe.questions.snippets import snippet
from probe.questions.views.citation import citation, short_citation
from probe.source.installed import codebase_on

RUN_SNIPPETS = """
import contextlib, io, json, sys
sys.modules["probe"] = None
for code in json.load(sys.stdin):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        try:
            exec(code, {"__name__": "__main__"})
            outcome = "passed"
        except AssertionError:
            outcome = "failed"
    print(outcome, bool(printed.getvalue()))
"""
HOSTILE = "`` ``` [x](http://a.example) <img src=x> @you\n# title\x1b[2J"


def test_a_citation_has_its_parts_in_order(command):
    done = command("cite", "same-splits")
    version = re.escape(sklearn.__version__)
    parts = [
        rf"\A\*\*Yes\*\* on scikit-learn {version}\.",
        rf"I ran the experiment on scikit-learn {version}, NumPy",
        r"project's measurement of .*, the answer is yes on 0\.18\.1 to [\d.]+, and no on 0\.18\.0",
        rf"Why:.*github\.com/scikit-learn/scikit-learn/blob/{version}/\S+_search\.py#L\d+",
        r"When it stops being true",
        r"```python\n.*\nassert experiment\(\)  # This passes if the answer is yes",
        r"it printed:\n\n```text\nsame splits in the grid search: True",
    ]
    assert done.status == 0 and re.search(".*".join(parts), done.out, re.DOTALL)
    assert len(done.out.splitlines()) <= 60
    first, last = re.search(r"#L(\d+)(?:-L(\d+))?", done.out).groups()
    with open(sklearn.model_selection._search.__file__, encoding="utf-8") as source:
        assert "cv.split(" in "".join(source.readlines()[int(first) - 1 : int(last or first)])


def test_every_question_is_cited_briefly_with_a_link(answers):
    codebase = codebase_on(sys.path)
    for answer in answers.values():
        lines = deciding_lines(answer, codebase)
        long = citation(answer, [], lines, shipped_table())
        short = short_citation(answer, lines, shipped_table())
        fences = [token for token in MarkdownIt().parse(long) if token.type == "fence"]
        assert fences[0].info == "python" and "control_" not in fences[0].content
        assert len(long.splitlines()) <= 65 and len(short) < 600 and "\n" not in short
        assert lines.url in long and lines.url in short and answer.explanation.answer in short


def test_snippets_pass_without_probe_and_fail_for_the_wrong_answer(answers):
    right = [snippet(answer) for answer in answers.values()]
    wrong = [
        snippet(answers["same-splits"]).replace("assert experiment", "assert not experiment"),
        snippet(answers["seeded-folds-unchanged"]).replace(
            '"random_state": 0', '"random_state": 1'
        ),
    ]
    done = subprocess.run(
        [sys.executable, "-c", RUN_SNIPPETS],
        input=json.dumps(right + wrong),
        env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
    )
    expected = ["passed True"] * len(right) + ["failed True"] * len(wrong)
    assert done.stdout.splitlines() == expected, done.stderr


class Model(BaseEstimator):
    def __init__(self, setting=None):
        self.setting = setting

    def fit(self, X, y):
        return self

    def score(self, X, y):
        return 0.5


class LoopSearch:
    def fit(self, X, y, settings):
        for setting in settings:
            cross_val_score(Model(setting), X, y, cv=KFold(3, shuffle=True))


X, y = np.arange(60.0).reshape(-1, 1) + 0.123456, np.arange(60.0)


@pytest.fixture
def cite_loop(command, tmp_path):
    def cite(settings, *options):
        with probe.record() as recording:
            LoopSearch().fit(X, y, settings)
        recording.save(tmp_path / "saved")
        return command("cite", tmp_path / "saved", *options)

    return cite


def test_a_recording_is_cited_without_its_data(command, tmp_path):
    with probe.record(groups=[f"patient{row % 7}" for row in range(60)]) as recording:
        GridSearchCV(Model(), {"setting": [1, 2]}, cv=KFold(3)).fit(X, y)
    recording.save(tmp_path / "saved")
    done = command("cite", tmp_path / "saved")
    assert done.status == 1 and len(done.out.splitlines()) <= 15
    assert done.out.startswith("**Every candidate was scored on the same splits.**")
    spans = [c.content for t in MarkdownIt().parse(done.out) for c in t.children or ()]
    code = re.findall(r"`([^`]+)`", done.out)
    assert any("both train and test" in s for s in spans) and max(len(c.split()) for c in code) <= 3
    for part in (sklearn.__version__, "KFold(n_splits=3)", "group-on-both-sides"):
        assert part in done.out
    assert not re.search(r"patient|123456|/", done.out)


def test_the_worst_verdict_leads_and_an_empty_recording_has_none(command, tmp_path):
    with probe.record() as recording:
        recording.save(tmp_path / "empty")
        for _ in range(3):
            GridSearchCV(Model(), {"setting": [1, 2]}, cv=2).fit(X, y)
        LoopSearch().fit(X, y, [1, 2])
    recording.save(tmp_path / "saved")
    lead = "**The candidates were not scored on the same splits** in 1 of the 4 runs."
    assert command("cite", "saved").out.startswith(lead)
    done = command("cite", "empty")
    assert done.status == 3 and done.out.startswith("**No verdict.**")


@pytest.fixture
def cite_label(command, tmp_path):
    """Cites a finding that names this class. Labels, unlike settings, are kept as they are."""

    def cite(label):
        with probe.record() as recording:
            cross_val_score(DummyClassifier(), X, [label] * 30 + ["plain"] * 30, cv=KFold(2))
        recording.save(tmp_path / "saved")
        return command("cite", tmp_path / "saved").out

    return cite


def test_a_class_label_cannot_break_out(cite_label):
    out = cite_label(HOSTILE.replace("/", ""))
    tokens = MarkdownIt().parse(out)
    inline = [child for token in tokens for child in token.children or ()]
    assert {token.type for token in inline} == {
        "text",
        "code_inline",
        "strong_open",
        "strong_close",
    }
    assert "<img src=x>" in "".join(token.content for token in inline)
    assert [token.type for token in inline if "@you" in token.content] == ["code_inline"]
    assert "\x1b" not in out and not any(token.type == "heading_open" for token in tokens)


@pytest.mark.parametrize(("label", "is_shown"), [("/home/Ann", False), ("Ann", True)])
def test_a_class_label_that_is_a_path_stays_out(cite_label, label, is_shown):
    out = cite_label(label)
    assert "class-missing-from-fold" in out and ("Ann" in out) == is_shown


def test_settings_that_are_paths_differ_and_stay_out(cite_loop):
    out = cite_loop(["/home/Ann Lee/cache", r"C:\Users\Bob\cache"]).out
    out = html.unescape(MarkdownIt().render(out))
    assert "not scored on the same splits" in out and not re.search("Ann|Lee|Bob", out)


def test_short_fits_a_comment(cite_loop):
    out = cite_loop(["x" * 500, "y" * 500], "--short").out
    assert len(out) <= 600 and out.count("\n") == 1 and "not scored on the same splits" in out


def test_the_citation_file_names_this_version():
    text = (Path(__file__).parents[2] / "CITATION.cff").read_text("utf-8")
    assert f"\nversion: {probe.__version__}\n" in text


@pytest.mark.parametrize(
    ("docstring", "cited"),
    [
        ("With a seed it does.", 'as it should. It is described as: "With a seed it does."'),
        ("a seed", "As a control I tried a seed, which gave yes, as it should."),
    ],
)
def test_a_control_is_described_by_a_sentence_or_a_phrase(command, tmp_path, docstring, cited):
    (tmp_path / "question.py").write_text(
        '"""Does it repeat?"""\n'
        "def experiment():\n    return False\n"
        f'def control_yes():\n    """{docstring}"""\n    return True\n'
    )
    assert cited in command("cite", tmp_path / "question.py").out
