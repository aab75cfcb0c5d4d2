"""Small chapters run for real: each check where it fires, and where it nearly does."""

import contextlib
import venv

import pytest

from probe.environments.interpreter import from_path
from probe.errors import ProbeError
from probe.guide.blocks import Prose
from probe.guide.exercises import agrees, expected_answer
from probe.guide.live import Lesson, Result, Setting
from probe.guide.parsing import parse_chapter
from probe.guide.website import write_site


def made(body):
    return parse_chapter("01-made", f"# 1. Title\n\n**Question:** Why?\n\n{body}")


def block(language, code, *directives):
    return "\n".join([f"```{language}", code, "```", *(f"<!-- {d} -->" for d in directives), ""])


def results(lesson, body):
    return [item for item in lesson.perform(made(body).body) if isinstance(item, Result)]


def environment_with_toy_sklearn(folder, version):
    """Enough for excerpts and plain Python, and plainly not the scikit-learn of this process."""
    venv.create(folder, symlinks=True)
    packages = next(folder.glob("lib/*/site-packages"))
    (packages / f"scikit_learn-{version}.dist-info").mkdir()
    (packages / "sklearn").mkdir()
    (packages / "sklearn" / "__init__.py").write_text("def clone():\n    return 'toy'\n")
    return from_path(folder)


@pytest.mark.parametrize(
    ("body", "fault"),
    [
        (block("sh", "probe source KFold.split"), None),
        (block("sh", "probe source KFold.splat"), "splat"),
        (block("sh", "probe source check_cv --match 'return KFold('"), None),
        (block("sh", "probe source check_cv --match 'return GroupKFold('"), "no statement"),
        ("<!-- if: KFold.splat has yield -->\nText.\n<!-- end -->", "splat"),
        (block("python", "print('a\\n  b')", "prints: a b"), None),
        (block("python", "print('a\\n  b')", "prints: ab"), "'ab'"),
        (block("python", "n = 2", "holds: n == 2"), None),
        (block("python", "n = 2", "holds: n > 2"), "`n > 2`, which is false"),
        (block("python", "never_defined"), "NameError"),
        (block("python", "import not_a_package_that_a_chapter_may_lack"), "ModuleNotFoundError"),
        (block("python", "import os; os._exit(7)"), "exit status 7"),
        (block("sh", "probe show missing", "status: 2"), None),
        (block("sh", "probe show missing"), "exit status 2, not 0"),
    ],
)
def test_what_does_not_go_as_the_text_says_is_a_fault(lesson, body, fault):
    results(lesson, body)
    if fault is None:
        assert lesson.faults == []
    else:
        (found,) = lesson.faults
        assert found.startswith("01-made.md:5: ")
        assert fault in found


@pytest.mark.parametrize(("pattern", "shown"), [("KFold(", "Has."), ("GroupKFold(", "Lacks.")])
def test_the_text_fits_the_source(lesson, pattern, shown):
    body = f"<!-- if: check_cv has {pattern} -->\nHas.\n<!-- else -->\nLacks.\n<!-- end -->\nBoth."
    assert list(lesson.perform(made(body).body))[1:] == [Prose(shown), Prose("Both.")]


def test_blocks_share_names_and_only_the_next_result_is_a_prediction(lesson):
    body = block("python", "n = 6") + "> **Predict.** What?\n" + 2 * block("python", "print(n * 7)")
    shown = [(result.text.plain, result.predicted) for result in results(lesson, body)]
    assert shown == [("", False), ("42", True), ("42", False)]


def test_output_that_bypasses_python_or_holds_escapes_does_no_harm(lesson):
    code = "import os; os.write(1, b'{\"output\": \"stray\"}\\n'); print('\\x1b[2J[red]é')"
    assert results(lesson, block("python", code))[0].text.plain == r"\x1b[2J[red]é"


def test_files_go_to_a_scratch_folder_that_is_removed(lesson):
    body = block("python", "print('saved')", "file: kept.py") + block("python", "import kept")
    assert [result.text.plain for result in results(lesson, body)] == ["saved"]
    assert (lesson.folder / "kept.py").is_file()
    lesson.close()
    assert not lesson.folder.exists()


def test_an_exercise_runs_alone_and_is_not_checked_on_no_evidence(lesson):
    folds = "<details><summary>Hint</summary>\nH.\n<details><summary>Solution</summary>\nS.\n"
    exercises = [
        block("python", "print('first')\nprint('n' in dir())"),
        block("python", "print('a=1 b=2')", r"answer: a=(\d)"),
        block("python", "print('b=2')", r"answer: a=(\d)"),
        block("python", "pass"),
    ]
    chapter = made(
        block("python", "n = 1") + "".join(f"### Exercise\n{e}{folds}" for e in exercises)
    )
    list(lesson.perform(chapter.body))
    assert [expected_answer(lesson, e) for e in chapter.exercises[:2]] == ["False", "1"]
    for exercise in chapter.exercises[2:]:
        with pytest.raises(ProbeError, match="cannot be checked"):
            expected_answer(lesson, exercise)


@pytest.mark.parametrize(
    ("given", "expected", "right"),
    [
        (" `K fold()`. ", "KFold", True),
        ("StratifiedKFold", "KFold", False),
        ("itertools.product", "product", True),
        ("zip or itertools,.product", "product", False),
        ("3.0", "3", True),
        ("0.3", "3", False),
        ("-3", "3", False),
        ("Three", "3", True),
        ("y", "True", True),
        ("yes no", "yes", False),
        ("", "0", False),
    ],
)
def test_answers_are_compared_loosely_but_not_too_loosely(given, expected, right):
    assert agrees(given, expected) == right


def test_another_environment_supplies_source_and_runs_and_may_lack_extras(tmp_path):
    environment = environment_with_toy_sklearn(tmp_path / "other", "1.5.2")
    setting = Setting(environment, explicit=True, download=False)
    body = (
        block("sh", "probe source clone", "prints: return 'toy'")
        + block("python", "import probe, sklearn; print(sklearn.clone())", "prints: toy")
        + block("python", "import matplotlib.pyplot", "prints: not checked")
    )
    with Lesson(setting, width=80, busy=contextlib.nullcontext) as lesson:
        results(lesson, body)
    assert lesson.faults == []
    assert lesson.skipped == ["It needs matplotlib: pip install matplotlib"]


def test_a_release_that_the_text_does_not_fit_fails_loudly(cli, tmp_path):
    environment_with_toy_sklearn(tmp_path / "new", "9.0.0")
    done = cli("guide", 1, "--python", "new")
    assert done.returncode == 2
    assert "BROKEN at 01-start-at-run-search.md:" in done.stdout
    assert "does not fit scikit-learn 9.0.0" in done.stderr


def test_a_release_before_the_guides_is_refused(cli, tmp_path):
    environment_with_toy_sklearn(tmp_path / "old", "0.24.2")
    done = cli("guide", 1, "--python", "old")
    assert (done.returncode, done.stdout) == (2, "")
    assert "1.0 or later" in done.stderr


def test_a_site_keeps_text_as_text_and_replaces_only_its_own_pages(own_setting, tmp_path):
    chapters = [made("A <b>tag</b>.\n" + block("python", "print('<script>')"))]

    def begin(chapter):
        return Lesson(own_setting, width=80, busy=contextlib.nullcontext)

    for _ in range(2):
        write_site(tmp_path, chapters, begin)
    page = (tmp_path / "01-made.html").read_text("utf-8")
    assert "<script>" not in page and "<b>" not in page
    assert '<pre tabindex="0">&lt;script&gt;</pre>' in page

    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(ProbeError, match="choose another folder"):
        write_site(tmp_path, chapters, begin)
    assert (tmp_path / "index.html").read_text() == "mine"
