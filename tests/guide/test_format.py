"""The chapters' Markdown, and the parser's complaints about it."""

import re
from pathlib import Path

import pytest
from guide_answers import ANSWERS
from made_chapters import ANSWER, PREDICT

from probe.errors import ProbeError
from probe.guide.blocks import Code
from probe.guide.library import load_chapters, select
from probe.guide.parsing import BadChapter, parse_chapter

FOLDER = Path(__file__).parents[2] / "guides"  # An installed copy has no docs beside it.
CHAPTERS = load_chapters()
OPENING = "# 1. Title\n\n**Question:** Why?\n\n"
CODE = "```python\nprint(1)\n```\n"
HINT = "<details><summary>Hint</summary>\n\nLook.\n\n</details>\n"
SOLUTION = "<details><summary>Solution</summary>\n\nSo.\n\n</details>\n"


def test_the_chapters_are_numbered_in_order_and_listed_for_github():
    assert [chapter.number for chapter in CHAPTERS] == list(range(1, len(CHAPTERS) + 1))
    index = (FOLDER / "README.md").read_text("utf-8")
    listed = re.findall(r"^\d+\. \[(.+)\]\((.+)\.md\)", index, re.MULTILINE)
    assert listed == [(chapter.title, chapter.name) for chapter in CHAPTERS]


@pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda chapter: chapter.name)
def test_a_chapter_has_a_prediction_a_stopping_point_and_exercises(chapter):
    markdown = (FOLDER / f"{chapter.name}.md").read_text("utf-8")
    assert "> **Predict.**" in markdown
    assert "\n## Stop here\n" in markdown
    assert len(chapter.exercises) in (2, 3)
    assert all(exercise.label in ANSWERS for exercise in chapter.exercises)


@pytest.mark.parametrize("page", sorted(FOLDER.glob("*.md")), ids=lambda page: page.name)
def test_links_lead_to_a_page_and_a_heading_on_github(page):
    links = re.findall(r"\]\(([\w./-]+\.md)?(?:#([\w-]+))?\)", page.read_text("utf-8"))
    assert links
    for target, anchor in links:
        headings = re.findall(r"^#+ (.+)", (FOLDER / (target or page)).read_text("utf-8"), re.M)
        slugs = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
        assert not anchor or anchor in slugs


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ("```python\nprint(1)\n", "never closed"),
        ("```text\nnot run\n```\n", "`python` or `sh`"),
        ("```sh\nls\n```\n", "one `probe` command"),
        ("```sh\nprobe\nprobe\n```\n", "one `probe` command"),
        ("<!-- prints: 1 -->\n", "directly after a code block"),
        (CODE + "<!-- print: 1 -->\n", "cannot read"),
        (CODE + "<!-- prints 1 -->\n", "cannot read"),
        (CODE + "<!-- status: one -->\n", "cannot read"),
        ("<!-- if: KFold has shuffle -->\n", "no `end`"),
        ("<!-- if: KFold -->\n<!-- end -->\n", "SYMBOL has CODE"),
        ("<!-- else -->\n", "SYMBOL has CODE"),
        (PREDICT + CODE + "It is 1.\n", "the prediction above needs"),
        (PREDICT + CODE + "## Next\n" + ANSWER, "the prediction above needs"),
        (PREDICT + ANSWER.replace("</details>", ""), "the prediction above needs"),
        (CODE + ANSWER, "belongs after"),
        ("### Exercise 1\n" + CODE + SOLUTION, "needs a hint"),
        ("### Exercise 1\n" + HINT + SOLUTION, "one code block"),
    ],
)
def test_a_slip_in_the_format_is_named(body, complaint):
    with pytest.raises(BadChapter, match=rf"^made\.md:.*{re.escape(complaint)}"):
        parse_chapter("made", OPENING + body)


def test_directives_inside_code_are_code():
    body = (
        "```python\n<!-- else -->\n### Exercise 1\n```\n### Exercise 1\n" + CODE + HINT + SOLUTION
    )
    chapter = parse_chapter("made", OPENING + body)
    assert chapter.body[-1].text == "<!-- else -->\n### Exercise 1"
    assert [exercise.label for exercise in chapter.exercises] == ["1.1"]


@pytest.mark.parametrize(
    ("command", "downloads", "is_excerpt"),
    [
        ("probe history KFold", True, False),
        ("probe --sklearn=1.5", True, False),
        ("probe source KFold --sklearn 1.5", True, False),
        ("probe source history --match a \\\n --match 'b c'", False, True),
        ("probe source KFold --doc", False, False),
        ("probe trace", False, False),
    ],
)
def test_commands_that_download_are_told_apart(command, downloads, is_excerpt):
    code = Code("sh", command, "")
    assert (code.downloads, code.is_excerpt) == (downloads, is_excerpt)


@pytest.mark.parametrize(
    ("wanted", "number", "label"),
    [
        ("3", 3, None),
        (" 03. ", 3, None),
        ("10.2", 10, "10.2"),
        ("HISTORY", 7, None),
        ("guides/05-prove-it.md", 5, None),
    ],
)
def test_ways_to_name_a_chapter(wanted, number, label):
    chapter, exercise = select(CHAPTERS, wanted)
    assert (chapter.number, exercise and exercise.label) == (number, label)


@pytest.mark.parametrize("wanted", ["0", "99", "3.0", "3.4", "", "²", "the", "9" * 5000])
def test_names_that_fit_no_single_chapter(wanted):
    with pytest.raises(ProbeError):
        select(CHAPTERS, wanted)
