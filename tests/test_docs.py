"""The examples in the README and the docs run as written."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import probe
from probe.analysis.codes import CODES

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def commands(page):
    lines = "".join(blocks(page, "sh")).splitlines()
    # `--repo` needs a clone of the reader's; the tests of `probe history` make their own.
    return [line for line in lines if line.startswith("probe") and "--repo" not in line]


def downloads(line):
    return "--sklearn" in line or "probe history" in line


@pytest.mark.slow
@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_python_examples(page, tmp_path):
    (tmp_path / "example.py").write_text("\n".join(blocks(page, "python")), "utf-8")
    done = subprocess.run(
        [sys.executable, "example.py"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    "lines",
    [
        pytest.param(lines, marks=mark, id=f"{page.name}-{mark.name}")
        for page in PAGES
        for mark, online in ((pytest.mark.slow, False), (pytest.mark.releases, True))
        if (lines := [line for line in commands(page) if downloads(line) == online])
    ],
)
def test_commands(lines, cli, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    for line in lines:
        stated = re.search(r"#.*exits with (\d)", line)
        done = cli(*shlex.split(line, comments=True)[1:])
        assert done.returncode == (int(stated[1]) if stated else 0), (line, done.stderr)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", page.read_text("utf-8"))
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


FINDINGS = ROOT / "docs" / "findings.md"


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("code", CODES)
def test_each_finding_has_a_wrong_program_and_a_right_one(code):
    section = FINDINGS.read_text("utf-8").partition(f"## `{code}`")[2]
    wrong, right = re.findall(r"^```py\n(.*?)^```", section, re.M | re.S)[:2]

    def codes(program):
        with probe.record() as recording:
            exec(blocks(FINDINGS, "py")[0] + program, {})
        return [finding.code for finding in recording.findings]

    assert code in codes(wrong)
    assert codes(right) == []
