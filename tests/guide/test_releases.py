"""The guides from a built wheel, on the newest patch of each minor release from 1.0."""

import functools
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from packaging.version import Version

from probe.environments.cache import cache_folder
from probe.environments.installer import uv
from probe.environments.pythons import installed_pythons
from probe.environments.releases import parse_spec, release_table
from probe.environments.sources import release_source
from probe.guide.blocks import Code
from probe.guide.library import FOLDER, load_chapters
from probe.source.installed import codebase_on
from probe.source.links import link_to
from probe.source.statements import pick

pytestmark = pytest.mark.releases

MINORS = [version for version in parse_spec("minors") if Version(version).major >= 1]
CHAPTERS = load_chapters()


def text_of_pages(site):
    return re.sub(r"<[^>]*>", "", "".join(page.read_text("utf-8") for page in site.glob("*.html")))


def excerpts_for(code, codebase):
    symbol, patterns = code.anchor
    definition = codebase.find(symbol)
    return pick(definition, *patterns) if patterns else [definition.excerpt]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    # uv builds the wheel from an sdist, so the chapters have to be in both.
    uv("build", "--out-dir", folder, Path(__file__).parents[2], folder=folder)
    return next(folder.glob("*.whl"))


@pytest.mark.parametrize("version", MINORS)
def test_every_block_anchor_and_exercise(version, wheel, tmp_path, check_exercises_of_site):
    release, environment = release_table()[version], tmp_path / "environment"
    python = next(p for p in release.pythons if Version(p) >= Version("3.10"))
    uv("venv", environment, "--python", installed_pythons()[python], folder=tmp_path)
    install = functools.partial(uv, "pip", "install", "--python", environment, folder=tmp_path)
    of_its_time = (f"--exclude-newer={release.dependencies_as_of}", "--only-binary=:all:")
    install(*of_its_time, f"scikit-learn=={version}", "matplotlib")
    install(f"{wheel}[site]", "scikit-optimize")

    unset = ("VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH", "PYTHONDONTWRITEBYTECODE")
    done = subprocess.run(
        [environment / "bin" / "probe", "guide", "--html", "site"],
        cwd=tmp_path,
        env={name: value for name, value in os.environ.items() if name not in unset},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "It needs" not in done.stderr
    assert f"from scikit-learn {version}." in (tmp_path / "site" / "index.html").read_text("utf-8")
    check_exercises_of_site(tmp_path / "site")

    # A deprecation would bury the lesson's output. Chapter 9 shows this one warning on purpose.
    pages = text_of_pages(tmp_path / "site")
    # scikit-learn 1.5 casts uninitialised memory for `cv_results_`, which now and then warns.
    by_chance = (
        {"RuntimeWarning: invalid value encountered in cast"} if version[:4] == "1.5." else set()
    )
    assert set(re.findall(r"\w+Warning: (?!The groups parameter is ignored).*", pages)) <= by_chance

    installed = codebase_on(environment.glob("lib/*/site-packages"))
    prose = "".join(file.read_text("utf-8") for file in FOLDER.glob("*.md"))
    for suggested in re.findall(r"`(probe source [^`]+)`", prose):  # As in the hints.
        excerpts_for(Code("sh", suggested, ""), installed)


def test_the_site_with_the_commands_that_download(cli, tmp_path):
    """They name their own releases, so once is enough."""
    done = cli("guide", "--html", "site", "--download")
    assert done.returncode == 0, done.stderr
    pages = text_of_pages(tmp_path / "site")
    assert "Not run" not in pages and "probe: running in" not in pages
    assert str(cache_folder()) not in pages


def test_on_a_python_too_old_for_probe_the_rest_of_a_chapter_still_runs(cli):
    for number in (5, 6, 8, 9):
        done = cli("guide", number, "--sklearn", "1.0")
        assert done.returncode == 0, done.stderr
        assert "Python 3.10 or later" in done.stdout


def test_the_links_in_the_markdown_lead_to_the_excerpts(tmp_path):
    @functools.cache
    def source_of(project, tag):
        if project == "scikit-learn":
            return codebase_on([release_source(tag)])
        options = ("--no-deps", "--python", sys.executable, "--target", tmp_path / tag)
        uv("pip", "install", *options, f"{project}=={tag}", folder=tmp_path)
        return codebase_on([tmp_path / tag])

    for chapter in CHAPTERS:
        for code in (*chapter.body, *(exercise.evidence[0] for exercise in chapter.exercises)):
            if isinstance(code, Code) and code.is_excerpt:
                assert code.tagged_link, f"{code.place} lacks its `Read it in` link"
                project, tag = re.search(r"/([\w-]+)/blob/([^/]+)/", code.tagged_link).groups()
                excerpts = excerpts_for(code, source_of(project, tag))
                whole = excerpts[0]._replace(last=excerpts[-1].last)
                assert code.tagged_link == link_to(whole).url, code.place
