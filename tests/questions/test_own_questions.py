"""`probe ask` and `probe cite` on a file of the user's own."""

import subprocess
import sys

import pytest
from markdown_it import MarkdownIt

LEAST = '"""Is it so?"""\ndef experiment():\n    return True\n'


@pytest.fixture
def write(tmp_path):
    def write_question(code, name="mine.py"):
        (tmp_path / name).write_text(code, "utf-8")
        return name

    return write_question


@pytest.mark.slow
def test_the_starter_can_be_cited_and_its_citation_runs(command, tmp_path):
    assert command("ask", "--new").status == 0
    done = command("cite", "my_question.py")
    assert done.status == 0 and done.out.startswith("**Yes**") and "As a control" in done.out
    assert "no control" not in done.out and "_split.py#L" in done.out
    (code,) = [token.content for token in MarkdownIt().parse(done.out) if token.type == "fence"]
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0
    assert [path.name for path in tmp_path.iterdir()] == ["my_question.py"]


def test_the_least_file_is_answered_and_said_to_have_no_control(command, write, tmp_path):
    done = command("ask", write(LEAST), "--json", "out.json")
    assert done.status == 0 and "YES" in done.out and "control_no()" in done.out
    assert '"control": null' in (tmp_path / "out.json").read_text()


@pytest.mark.slow
def test_each_file_gets_its_own_answer_or_reason(command, write):
    returning = LEAST.replace("return True", "{}").format
    files = {
        "numpy_bool.py": returning("import numpy; return numpy.arange(3).any()"),
        "same_splits.py": returning("return False"),  # Not to be held to the shipped table.
        "own_seen.py": returning("seen.add(1); return True") + "seen = set()\n",
        "forgot.py": returning("pass"),
        "mapping.py": returning("return {}"),
        "crash.py": returning("1 / 0"),
        "leaves.py": returning("raise SystemExit(0)"),
        "blind.py": LEAST + "def control_no():\n    return True\n",
        "dies.py": returning("import os; os._exit(0)"),
    }
    done = command("ask", *(write(code, name) for name, code in files.items()), "--json", "-")
    assert [r["answer"] for r in done.results] == ["yes", "no", "yes"] + ["unknown"] * 6
    assert done.status == 3 and "at line 3: ZeroDivisionError" in done.results[5]["reason"]


@pytest.mark.slow
def test_a_citation_keeps_the_users_text_as_text_and_leaves_out_what_was_printed(command, write):
    code = LEAST.replace("Is it so?", "Is `f` <img src=x> [a](b) *so*, @you?")
    code = code.replace("return", "print('Ann' + ' Lee')  # ```\n    return")
    out = command("cite", write(code + "if __name__ == '__main__':\n    experiment()\n")).out
    tokens = MarkdownIt().parse(out)
    kinds = {child.type for token in tokens for child in token.children or ()}
    assert kinds == {"text", "code_inline", "strong_open", "strong_close"}
    assert "has no control" in out and "Ann Lee" not in out and "__main__" not in out
    assert [token.info for token in tokens if token.type == "fence"] == ["python"]


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("", "docstring"),
        ('"""Is it?"""', "no experiment()"),
        ("def (", "line 1"),
        ("\0", "is not a question"),
        (LEAST.replace("?", "?\n\n[yes]\nanser: It is.\n"), "anser"),
        (LEAST.replace("?", "?\n\nrecorder: whatever\n"), "recorder must be"),
        (LEAST.replace("?", "?\n\nsource: a\nand some words\n"), "the docstring's fields"),
    ],
)
def test_a_file_that_is_no_question_gets_a_message(command, write, code, message):
    done = command("ask", write(code))
    assert (done.status, done.out) == (2, "") and message in done.err and "--new" in done.err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["ask", "--new", "mine.py"], "exists already"),
        (["ask", "--new", "does it shuffle"], "ends in .py"),
        (["ask", "same-splits", "--new"], "only writes a file"),
        (["ask", "mine.py", "--json", "mine.py"], "already uses"),
        (["cite", "nowhere.py"], "no file at nowhere.py"),
    ],
)
def test_a_wrong_call_leaves_the_file_alone(command, write, tmp_path, words, message):
    write(LEAST)
    done = command(*words)
    assert done.status == 2 and message in done.err and (tmp_path / "mine.py").read_text() == LEAST


@pytest.mark.slow
def test_a_missing_package_is_not_cited_as_a_fact_about_the_release(command, write):
    done = command("cite", write(LEAST.replace("?", "?\n\nneeds: no_such_package\n")))
    assert (done.status, done.out) == (3, "") and "not installed" in done.err


@pytest.mark.releases
def test_a_file_is_answered_on_other_releases(command, write):
    code = LEAST.replace("return True", "return KFold().get_n_splits() == 5")
    name = write(code + "from sklearn.model_selection import KFold\n")
    done = command("ask", name, "--sklearn", "0.18.1,0.21.3,0.22.0", "--json", "-")
    assert [result["answer"] for result in done.results] == ["no", "no", "yes"]
