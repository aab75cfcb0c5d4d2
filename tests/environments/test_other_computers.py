"""Published releases on computers unlike this one: other platforms, and a single Python."""

import json
import sys

import pytest
from packaging.version import Version

from probe.environments.conda import find_conda
from probe.environments.installer import NoSolution, uv
from probe.environments.platforms import OLDEST_PYTHON, PLATFORMS
from probe.environments.releases import release_table

pytestmark = pytest.mark.releases

TARGETS = {
    "linux-aarch64": "aarch64-manylinux_2_28",
    "win-amd64": "x86_64-pc-windows-msvc",
    "win-arm64": "aarch64-pc-windows-msvc",
    "darwin-x86_64": "x86_64-apple-darwin",
    "darwin-arm64": "aarch64-apple-darwin",
}
CONDA = find_conda()  # Looked for before PATH is emptied.


@pytest.mark.parametrize("key", TARGETS)
def test_each_platform_resolves_from_its_first_release_and_no_earlier(key, tmp_path):
    def resolves(release, python, *options):
        (tmp_path / "wanted.in").write_text(f"scikit-learn=={release.version}\nnumpy\nscipy")
        try:
            uv(
                *("pip", "compile", "wanted.in", "--only-binary=:all:", "--python", sys.executable),
                *("--python-version", python, "--python-platform", TARGETS[key], *options),
                folder=tmp_path,
            )
        except NoSolution:
            return False
        return True

    platform, wrong = PLATFORMS[key], []
    for release in release_table().values():
        if Version(release.version) < Version(platform.first_release):
            python = max(release.pythons[-1], OLDEST_PYTHON, key=Version)
            wrong += [(release.version, "resolves after all")] * resolves(release, python)
            continue
        oldest, *_, newest = platform.pythons_for(release) * 2
        date = f"--exclude-newer={platform.date_for(release)}T23:59:59Z"
        wrong += [(release.version, p) for p in {oldest, newest} if not resolves(release, p, date)]
    assert wrong == []


def answers(done):
    assert done.returncode == 0, done.stderr
    return [
        (result["answer"], result["on_record"]) for result in json.loads(done.stdout)["results"]
    ]


def test_the_readme_s_releases_with_one_python(one_python, cli):
    old, *others = answers(cli("--sklearn", "0.18.1,1.5,latest", "--json", "-"))
    assert old == ("unknown", "yes")
    assert set(others) <= {("yes", None), ("unknown", "yes")}


def test_the_chapter_on_history_with_one_python(one_python, cli):
    done = cli("guide", 7, "--download")
    assert done.returncode == 0, done.stderr
    shown = " ".join(done.stdout.split())
    assert "0.20.0 2018-09-26 appeared" in shown
    assert "Not run. scikit-learn 0.18.0: has to be built from source" in shown


def test_an_old_python_comes_from_conda_forge_once(one_python, cli, monkeypatch):
    assert CONDA, "this test needs conda, mamba or micromamba"
    monkeypatch.setenv("CONDA_EXE", CONDA)
    done = cli("--sklearn", "0.18.1,0.21.3", "--json", "-")
    assert answers(done) == [("yes", None)] * 2
    assert done.stderr.count("Fetching Python 3.6 from conda-forge") == 1

    monkeypatch.delenv("CONDA_EXE")
    assert answers(cli("--sklearn", "0.20.4", "--json", "-")) == [("yes", None)]
    assert cli("envs", "--remove", "python").stdout.startswith("Removed 1 of 4")
    assert cli("--sklearn", "0.20.4").returncode == 3
