"""`probe guide`, in a pipe and at a real terminal."""

import os
import select
import subprocess
import sys
from importlib.metadata import version

import pytest
from platforms import windows_lacks

from probe.guide.blocks import Code
from probe.guide.library import load_chapters
from probe.guide.live import BlockResult


def test_the_list_gives_each_chapter_with_its_question(cli):
    listed = " ".join(cli("guide").stdout.split())
    assert "3 product and generators Is split called again for each candidate?" in listed
    assert "10 Write the answer" in listed


def test_a_chapter_quotes_the_installed_source_without_importing_it(cli, tmp_path):
    done = cli("guide", 1, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert done.returncode == 0
    assert f"/blob/{version('scikit-learn')}/sklearn/model_selection/_search.py#L" in done.stdout
    assert "def _run_search(self, evaluate_candidates" in done.stdout
    assert ("From scikit-learn 1.9" in done.stdout) != ("Before scikit-learn 1.9" in done.stdout)
    for hidden in ("<!--", "<details", "Read it in", "NotImplementedError", "\x1b"):
        assert hidden not in done.stdout
    assert " numpy" not in done.stderr and " sklearn" not in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_the_chapter_on_history_downloads_nothing_unasked(lesson, tmp_path, monkeypatch):
    monkeypatch.setenv("SPLIT_PROBE_CACHE", str(tmp_path / "cache"))
    commands = [b for b in load_chapters()[6].body if isinstance(b, Code) and b.language == "sh"]
    results = [item for item in lesson.perform(commands) if isinstance(item, BlockResult)]
    assert results and all("probe guide 7 --download" in r.skipped for r in results)
    assert not (tmp_path / "cache").exists()


def test_an_exercise_without_a_prompt(cli):
    right = cli("guide", "1.1", "--answer", " `parametersampler` ")
    wrong = cli("guide", "1.1", "--answer", "ParameterGrid")
    assert (right.returncode, wrong.returncode) == (0, 1)
    assert "Hint" in wrong.stdout and "ParameterSampler" not in wrong.stdout
    assert "Solution: ParameterSampler" in cli("guide", "1.1", "--solution").stdout


def test_an_answer_that_hedges_is_not_right(cli):
    hedged = cli("guide", "4.2", "--answer", "list(cv) or iter(cv)")
    assert hedged.returncode == 1 and "Give one answer." in hedged.stdout


def test_the_glossary(cli):
    assert "One pair of training rows and test rows." in cli("guide", "glossary").stdout


def test_a_chapter_as_a_script(cli):
    script = cli("guide", 7, "--code").stdout
    compile(script, "chapter.py", "exec")
    assert "class LikeTheOldLoop" in script and "first test fold:" not in script


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["99"], "no chapter '99'"),
        (["2", "--hint"], "probe guide 2.1"),
        (["1", "--code"], "no Python"),
        (["1", "--html", "site"], "writes every chapter"),
        (["--html", __file__], "is a file"),
        (["1", "--python", "nowhere"], "no interpreter"),
    ],
)
def test_a_wrong_call_gets_a_message(cli, words, message):
    done = cli("guide", *words)
    assert done.returncode == 2
    assert message in done.stderr and "Traceback" not in done.stderr


class Terminal:
    def __init__(self, *words, lines):
        self.screen, child = os.openpty()
        self.process = subprocess.Popen(
            [sys.executable, "-m", "probe", "guide", *words],
            env=os.environ | {"LINES": str(lines), "COLUMNS": "100", "TERM": "dumb"},
            **dict.fromkeys(("stdin", "stdout", "stderr"), child),
        )
        os.close(child)

    def type(self, keys, *, until):
        """Return what was shown between typing `keys` and the prompt `until`."""
        os.write(self.screen, keys.encode())
        shown = b""
        while until.encode() not in shown:
            assert select.select([self.screen], [], [], 60)[0], shown.decode()
            shown += os.read(self.screen, 65536)
        return shown.decode()

    def leave(self, keys):
        os.write(self.screen, keys.encode())
        status = self.process.wait(60)
        os.close(self.screen)
        return status


@windows_lacks("pseudo-terminals in Python")
def test_at_a_terminal_a_screen_is_shown_at_a_time():
    terminal = Terminal("1", lines=20)
    first = terminal.type("", until="q: quit")
    assert "Question:" in first and first.count("\n") < 20
    assert "Question:" not in terminal.type("\n", until="q: quit")
    assert terminal.leave("q\n") == 0


@windows_lacks("pseudo-terminals in Python")
def test_at_a_terminal_results_wait_for_a_prediction_and_help_comes_in_steps():
    terminal = Terminal("1", lines=1000)
    before = terminal.type("", until="Made your prediction?")
    after = terminal.type("two\n", until="?: hint")
    for answer in ("class GridSearchCV(", "Two. Nearly all"):
        assert answer not in before and answer in after
    hedged = terminal.type("ParameterGrid or ParameterSampler\n", until="?: hint")
    assert "Give one answer." in hedged and "Hint:" not in hedged
    after_one_miss = terminal.type("ParameterGrid\n", until="?: solution")
    assert "Hint:" in after_one_miss and "ParameterSampler" not in after_one_miss
    assert "Solution: ParameterSampler" in terminal.type("?\n", until="?: hint")
    assert "Right." in terminal.type("BaseSearchCV\n", until="?: hint")
    assert terminal.leave("\x04") == 0
