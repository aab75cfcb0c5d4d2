"""Runs the chapters and Sphinx, and puts the finished site in the reader's folder."""

import importlib.util
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from probe.environments.processes import run_process
from probe.errors import ProbeError
from probe.guide.blocks import Chapter
from probe.guide.library import load_page
from probe.guide.live import Lesson
from probe.guide.replies import GRAMMAR
from probe.guide.site.pages import ChapterPage, first_page
from probe.output.text import say

_SITE_EXTRA = ("sphinx", "myst_parser", "furo", "sphinx_copybutton")
_OUR_MARK = b'<meta name="generator" content="split-probe">'
_OTHER_PAGES = ("index", "glossary", "search")
_ASSETS = ("_static", "files", "searchindex.js", "objects.inv")


def _require_site_extra() -> None:
    if not all(map(importlib.util.find_spec, _SITE_EXTRA)):
        raise ProbeError(
            '--html needs Sphinx. In your clone of split-probe, run: pip install ".[site]"'
        )


def _refuse_to_overwrite(folder: Path, chapters: Sequence[Chapter]) -> None:
    """Raises if the folder has a file of the reader's under a name that the site would use."""
    if folder.exists() and not folder.is_dir():
        raise ProbeError(f"{folder} is a file: --html takes a folder")
    names = (*_OTHER_PAGES, *(chapter.name for chapter in chapters))
    pages = [page for name in names if (page := folder / f"{name}.html").exists()]
    foreign = [page for page in pages if _OUR_MARK not in page.read_bytes()]
    if not pages:  # Assets carry no mark, so they count as ours only beside pages that do.
        foreign = [asset for name in _ASSETS if (asset := folder / name).exists()]
    if foreign:
        raise ProbeError(f"{foreign[0]} is not from `probe guide`: choose another folder")


def _write_files(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")


def _run_sphinx(source: Path, built: Path, release: str) -> None:
    command = [sys.executable, "-m", "sphinx", "--quiet", "--conf-dir", str(Path(__file__).parent)]
    command += ["--doctree-dir", str(source / "doctrees"), f"--html-define=scikit_learn={release}"]
    variables = {**os.environ, "PYTHONIOENCODING": "utf-8"}
    done = run_process(
        [*command, ".", str(built)], variables=variables, timeout=None, folder=source
    )
    if done.returncode:
        raise ProbeError(f"Sphinx could not build the site:\n{done.stderr.strip()}")
    if done.stderr:
        say(done.stderr.strip())


def write_site(
    folder: Path, chapters: Sequence[Chapter], begin: Callable[[Chapter], Lesson]
) -> list[Lesson]:
    """Write every chapter, each in the lesson that `begin` starts, and return those lessons."""
    _refuse_to_overwrite(folder, chapters)
    _require_site_extra()
    folder.mkdir(parents=True, exist_ok=True)  # Now, so that a bad path costs no waiting.
    sources = {"index.md": first_page(chapters), "glossary.md": load_page("glossary")}
    assets = {"_static/grammar.js": f"const GRAMMAR = {json.dumps(GRAMMAR._asdict())};\n"}
    lessons = []
    for chapter in chapters:
        with begin(chapter) as lesson:
            page = ChapterPage(chapter, lesson)
            sources[f"{chapter.name}.md"] = page.myst()
        assets |= page.files
        lessons.append(lesson)
    # The site is made elsewhere and copied last, so that Ctrl-C leaves an earlier one whole.
    with tempfile.TemporaryDirectory(prefix="probe-site-") as scratch:
        source, built = Path(scratch, "source"), Path(scratch, "built")
        _write_files(source, sources)
        _run_sphinx(source, built, lessons[0].setting.codebase.label)
        _write_files(built, assets)
        shutil.rmtree(built / "_sources", ignore_errors=True)  # Sphinx leaves it empty.
        shutil.copytree(
            built, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("_sources")
        )
    return lessons
