import importlib
import os
import subprocess
import sys
from pathlib import Path

import pytest

from probe.analysis.evidence import Evidence
from probe.environments.releases import parse_spec, release_table
from probe.environments.selection import Choice, Returned
from probe.questions.answers import Answer, conclude
from probe.questions.catalogue import all_questions
from probe.questions.crosscheck import disagreement
from probe.questions.deciding_lines import deciding_lines
from probe.questions.experiments import _runner
from probe.questions.observing import ExperimentRun, observe
from probe.questions.shipped_table import AnswerTable, shipped_table
from probe.questions.snippets import snippet
from probe.questions.views.answers_page import answer_page
from probe.source.installed import codebase_of
from probe.storage.reading import read_log

PAGE = Path(__file__).parents[2] / "docs" / "answers.md"


def test_the_page_is_not_stale():
    assert PAGE.read_text("utf-8") == answer_page(all_questions(), shipped_table())


def test_the_table_has_every_question_on_every_release_and_each_answer_is_explained():
    questions = all_questions()
    assert list(shipped_table().answers) == [question.id for question in questions]
    for question in questions:
        listed = shipped_table().answers[question.id]
        assert list(listed) == list(release_table())
        assert set(listed.values()) - {"n/a"} == set(question.explanations)


@pytest.mark.filterwarnings("ignore:The scoring .* does not support sample_weight")
@pytest.mark.filterwarnings("ignore:The groups parameter is ignored")
@pytest.mark.parametrize("question", all_questions(), ids=lambda question: question.id)
def test_the_control_that_today_is_not_needed_works_too(question, answers, tmp_path):
    """It is what lets a future release give the other answer instead of `unknown`."""
    if question.id not in answers:
        pytest.skip(f"it needs {question.package}")
    word = answers[question.id].word
    module = importlib.import_module(f"probe.questions.experiments.{question.path.stem}")
    fields = _runner._trial(module, f"control_{word}", str(tmp_path / "log"))
    trial = ExperimentRun(**fields, evidence=Evidence(read_log(tmp_path / f"log.control_{word}")))
    assert trial.value is (word == "yes") and not disagreement(trial, question.recorder)


@pytest.mark.releases
def test_the_table_holds_on_every_minor_release(command):
    releases = parse_spec("0.18.0,minors")
    done = command("ask", "--all", "--sklearn", ",".join(releases), "--json", "-")
    assert len(done.results) == len(releases) * len(all_questions())
    for result in done.results:
        assert result["answer"] == shipped_table().answers[result["question"]][result["label"]], (
            result
        )


@pytest.mark.releases
def test_only_the_first_release_gave_each_candidate_its_own_folds(command):
    first, *_, last = release_table()
    done = command("--sklearn", f"{first}..{last}", "--json", "-")
    assert done.status == 0
    assert [result["answer"] for result in done.results] == ["no"] + ["yes"] * (
        len(release_table()) - 1
    )


@pytest.mark.releases
@pytest.mark.parametrize("release", ["0.18.0", "0.22.0", "1.10.0"])
def test_snippets_run_where_split_probe_is_not_installed(release, tmp_path):
    environment, questions = Choice(release, release).prepare(), all_questions()

    def run(code):
        (tmp_path / "pasted.py").write_text(code)
        variables = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
        words = [environment.python, "-I", tmp_path / "pasted.py"]
        return subprocess.run(words, env=variables, capture_output=True, text=True)

    assert run("import probe").returncode
    outcome = Returned(Choice(release, release), observe(environment, questions))
    for answer in conclude([outcome], questions, shipped_table()):
        if answer.word != "n/a" and not answer.question.package:
            done = run(snippet(answer))
            assert done.returncode == 0 and done.stdout, (answer.question.id, done.stderr)


@pytest.mark.releases
def test_every_release_has_the_deciding_lines():
    missing, questions = [], all_questions()
    for release in release_table():
        choice = Choice(release, release)
        codebase = codebase_of(choice)
        for question in questions:
            if shipped_table().answers[question.id][release] != "n/a":
                lines = deciding_lines(Answer(question, choice), codebase)
                missing += [] if lines and lines.url else [(release, question.id)]
    assert not missing


@pytest.mark.releases
def test_the_table_is_generated_from_live_answers_alone(tmp_path):
    def tabulate(spec):
        words = ["-m", "probe.cli.tabulate", "table", "page", "--sklearn", spec]
        return subprocess.run(
            [sys.executable, *words], cwd=tmp_path, capture_output=True, text=True
        )

    assert "some answers are unknown" in tabulate("0.18.1").stderr  # It has nothing before it.
    assert not (tmp_path / "table").exists()
    assert tabulate("0.18.0,0.18.1").returncode == 0
    table = AnswerTable.read(tmp_path / "table")
    assert table.answers["same-splits"] == {"0.18.0": "no", "0.18.1": "yes"}
    assert "| 0.18.1 | 0.18.0 |" in (tmp_path / "page").read_text()
