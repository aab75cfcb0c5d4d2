"""`--markdown`: links that are pinned to the release, and nothing of the user's computer."""

import re
import sys
from pathlib import Path

import pytest
import sklearn
from markdown_it import MarkdownIt

from probe.output.markdown import as_text, fenced

LINK = rf"https://github\.com/scikit-learn/scikit-learn/blob/{sklearn.__version__}/(\S+?)#L(\d+)"


def linked_lines(markdown):
    folder = Path(sklearn.__file__).parents[1]
    places = re.findall(LINK, markdown)
    return [(folder / path).read_text("utf-8").split("\n")[int(line) - 1] for path, line in places]


def fences(markdown):
    return [token.content for token in MarkdownIt().parse(markdown) if token.type == "fence"]


@pytest.mark.parametrize(
    "words", [["GridSearchCV.fit", "--match", "cv.split("], ["KFold"], ["GridSearchCV.best_score_"]]
)
def test_source_links_to_the_lines_that_it_shows(probe, words):
    status, output, _ = probe("source", "--markdown", *words)
    shown = [code.partition("\n")[0].strip() for code in fences(output)]
    assert status == 0 and shown and shown == [line.strip() for line in linked_lines(output)]
    assert sys.prefix not in output


@pytest.mark.slow
def test_trace_links_its_calls_and_leaves_out_the_programs_output(probe, tmp_path):
    (tmp_path / "mine.py").write_text(
        "from sklearn.model_selection import KFold\n"
        "def main(): print('Ann Lee', list(KFold(2).split([1, 2])))\n"
        "main()\n"
    )
    status, output, errors = probe("trace", "--markdown", tmp_path / "mine.py", "secret")
    assert status == 0 and "- `main`: once\n    - [`KFold.split`](" in output
    assert ["def split(" in line for line in linked_lines(output)] == [True]
    assert "Ann Lee" in errors and not re.search(f"Ann|secret|{tmp_path.name}", output)


def test_a_clones_history_has_its_diffs_and_no_path_or_markup(probe, clone):
    clone.commit("Start", {"a.py": "def search():\n    return 1\n"})
    clone.commit("Ask @you <b>now</b>", {"a.py": "def search():\n    return '```'\n"})
    status, output, _ = probe("history", "search", "--markdown", "--repo", clone.folder)
    assert status == 0 and "-     return 1\n+     return '```'" in fences(output)[1]
    assert "<b>" not in MarkdownIt().render(output) and str(clone.folder) not in output


@pytest.mark.releases
def test_published_history_links_each_change_to_its_tag(probe):
    words = ["StratifiedKFold._make_test_folds", "--sklearn", "0.21.3,0.22.0", "--markdown"]
    tags = re.findall(
        r"/blob/([^/]+)/sklearn/model_selection/_split.py#L", probe("history", *words)[1]
    )
    assert tags == ["0.21.3", "0.22"]


@pytest.mark.parametrize(
    "text",
    [
        "*a* _b_ __c__ best_score_",
        "[a](b) ![c](d) <i> &amp; ~~e~~",
        "a ` b",
        "# a\\*",
        "@a #1 www.a.b",
    ],
)
def test_a_users_sentence_reads_the_same_and_renders_nothing(text):
    _, inline, _ = MarkdownIt("commonmark").enable("strikethrough").parse(as_text(text))
    assert {token.type for token in inline.children} <= {"text", "code_inline"}
    assert "".join(token.content for token in inline.children) == text


def test_code_cannot_leave_its_fence():
    assert fences(fenced(["```", "# title", "````"])) == ["```\n# title\n````\n"]
