"""Writing the site: what it refuses, and what becomes of awkward text."""

import contextlib
import sys

import pytest
from made_chapters import block, made
from rich.text import Text

from probe.errors import ProbeError
from probe.guide.live import Lesson
from probe.guide.site.building import write_site
from probe.guide.site.code_html import output_html


@pytest.fixture
def write(own_setting):
    def begin(chapter):
        return Lesson(own_setting, width=80, busy=contextlib.nullcontext)

    return lambda folder, body="": write_site(folder, [made(body)], begin)


@pytest.mark.parametrize("name", ["index.html", "01-made.html", "search.html", "files"])
def test_a_file_of_the_readers_is_not_overwritten(write, tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(ProbeError, match="choose another folder"):
        write(tmp_path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def test_without_sphinx_the_message_names_the_extra(write, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "sphinx", None)  # Python's own mark for "not installed".
    with pytest.raises(ProbeError, match=r'pip install "\.\[site\]"'):
        write(tmp_path / "site")
    assert not (tmp_path / "site").exists()


@pytest.mark.parametrize(
    ("output", "is_table"),
    [
        ("name   score\nridge  0.5", True),
        ("one fold 0.97  0.01", True),
        ("a sentence of some words", False),
        ("12  def split(self):", False),
        ("name   " + "wide " * 12, False),
    ],
)
def test_only_a_small_table_shrinks_to_fit(output, is_table):
    assert ('class="table"' in output_html(Text(output))) == is_table


@pytest.mark.slow
def test_text_stays_text_and_a_site_replaces_an_earlier_one(write, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    write(tmp_path, "The first edition.")
    write(tmp_path, "A <b>tag</b>.\n" + block("python", r"print('<u>\n```\n# Out')"))
    page = (tmp_path / "01-made.html").read_text("utf-8")
    assert "first edition" not in page
    assert "<u>" not in page and "<b>" not in page and page.count("<h1>") == 1
    assert "&lt;u&gt;\n" in page and "# Out\n" in page
    assert (tmp_path / "notes.txt").read_text() == "mine"
