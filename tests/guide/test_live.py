"""Small chapters run for real: each check where it fires, and where it nearly does."""

import contextlib
import venv

import pytest
from made_chapters import ANSWER, HELP, PLOT, PREDICT, block, made
from platforms import WINDOWS, site_packages

from probe.environments.interpreter import from_path
from probe.errors import ProbeError
from probe.guide.blocks import Prose, Spoiler
from probe.guide.exercises import right_answers
from probe.guide.live import BlockResult, Lesson, Setting
from probe.guide.script import chapter_script


def results(lesson, body):
    return [item for item in lesson.perform(made(body).body) if isinstance(item, BlockResult)]


def environment_with_toy_sklearn(folder, version):
    """Enough for excerpts and plain Python, and plainly not the scikit-learn of this process."""
    venv.create(folder, symlinks=not WINDOWS)
    packages = site_packages(folder)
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
        (block("python", PLOT, "caption: A line.", "alt: It rises."), None),
        (block("python", PLOT, "caption: A line."), "`caption` and `alt`"),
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


def test_a_script_takes_the_side_of_an_if_that_fits(own_setting):
    sides = block("python", "has = 1"), block("python", "lacks = 1")
    body = "<!-- if: check_cv has GroupKFold( -->\n{}<!-- else -->\n{}<!-- end -->".format(*sides)
    assert chapter_script(made(body), own_setting).endswith("Title\n\n# %%\nlacks = 1\n")


@pytest.mark.parametrize(
    ("body", "order"),
    [
        (
            PREDICT + block("python", "print(n * 7)") + ANSWER,
            ["", Spoiler.START, "42", Spoiler.END],
        ),
        (
            block("python", "print(n * 7)") + PREDICT + ANSWER,
            ["", "42", Spoiler.START, Spoiler.END],
        ),
        (
            PREDICT + block("python", "print(n); 1 / 0") + ANSWER,
            ["", "6", Spoiler.START, Spoiler.END],
        ),
    ],
    ids=["to be predicted", "evidence", "broken"],
)
def test_only_sound_output_directly_before_an_answer_is_folded_with_it(lesson, body, order):
    items = lesson.perform(made(block("python", "n = 6") + body).body)
    shown = [item for item in items if isinstance(item, BlockResult | Spoiler)]
    assert [item if isinstance(item, Spoiler) else item.text.plain for item in shown] == order


def test_output_that_bypasses_python_or_holds_escapes_does_no_harm(lesson):
    code = "import os; os.write(1, b'{\"output\": \"stray\"}\\n'); print('\\x1b[2J[red]é')"
    assert results(lesson, block("python", code))[0].text.plain == r"\x1b[2J[red]é"


def test_a_command_that_fails_says_why(lesson):
    (result,) = results(lesson, block("sh", "probe show missing", "status: 2"))
    assert result.text.plain.startswith("probe: ") and "missing" in result.text.plain


def test_files_go_to_a_scratch_folder_that_is_removed(lesson):
    body = block("python", "print('saved')", "file: kept.py") + block("python", "import kept")
    assert [result.text.plain for result in results(lesson, body)] == ["saved"]
    assert (lesson.folder / "kept.py").is_file()
    lesson.close()
    assert not lesson.folder.exists()


def test_an_exercise_runs_alone_and_is_not_checked_on_no_evidence(lesson):
    exercises = [
        block("python", "print('first')\nprint('n' in dir())"),
        block("python", "print('a=1 b=2')", r"answer: a=(\d)", r"answer: b=(\d)"),
        block("python", "print('b=2')", r"answer: a=(\d)"),
        block("python", "pass"),
    ]
    chapter = made(
        block("python", "n = 1") + "".join(f"### Exercise\n{e}{HELP}" for e in exercises)
    )
    list(lesson.perform(chapter.body))
    assert [right_answers(lesson, e) for e in chapter.exercises[:2]] == [["False"], ["1", "2"]]
    for exercise in chapter.exercises[2:]:
        with pytest.raises(ProbeError, match="cannot be checked"):
            right_answers(lesson, exercise)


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
