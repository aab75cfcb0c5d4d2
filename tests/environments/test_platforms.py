"""A release that cannot be built here is named with the true reason, and its answer on record."""

import json
import platform
import sys

import pytest

from probe.cli import main
from probe.environments import builds
from probe.environments.platforms import PLATFORMS, this_platform
from probe.environments.releases import release_table
from probe.environments.selection import choose, run_each
from probe.errors import CannotBuildHere


@pytest.fixture
def be_on(one_python, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")  # Or the command sets it for later tests.
    return lambda key: monkeypatch.setattr(builds, "this_platform", lambda: PLATFORMS[key])


def reason_for(version):
    (outcome,) = run_each(choose([], version), lambda _: None, parallel=False)
    assert outcome.unbuildable
    return outcome.error


@pytest.mark.parametrize(
    ("system", "machine", "key"),
    [("darwin", "arm64", "darwin-arm64"), ("linux", "aarch64", "linux-aarch64")],
)
def test_the_platform_is_recognised(monkeypatch, system, machine, key):
    monkeypatch.setattr(sys, "platform", system)
    monkeypatch.setattr(platform, "machine", lambda: machine)
    assert this_platform() is PLATFORMS[key]
    monkeypatch.setattr(platform, "machine", lambda: "riscv64")
    assert this_platform() not in PLATFORMS.values()


def test_apple_silicon_begins_with_1_0_2_and_python_3_8():
    apple, table = PLATFORMS["darwin-arm64"], release_table()
    assert apple.pythons_for(table["1.0.2"]) == ["3.8", "3.9", "3.10"]
    with pytest.raises(CannotBuildHere, match=r"^no wheels for Apple silicon before 1\.0\.2$"):
        apple.pythons_for(table["1.0.1"])


@pytest.mark.parametrize(
    ("key", "version", "reason"),
    [
        ("darwin-arm64", "0.20.4", "no wheels for Apple silicon before 1.0.2"),
        ("win-amd64", "0.18.0", "no wheels for Python 3.6 on Windows before 0.18.2"),
        ("linux-x86_64", "0.18.0", "gcc or g++ is not installed"),
        ("win-amd64", "0.18.2", "only if conda, mamba or micromamba is installed"),
        (
            "linux-x86_64",
            "0.23.2",
            "3.6 to 3.8, which is not installed, and uv could not download 3.8",
        ),
    ],
)
def test_the_reason_is_the_first_that_stands_in_the_way(be_on, key, version, reason):
    be_on(key)
    assert reason_for(version).endswith(reason)


def test_a_conda_that_fails_is_quoted_and_leaves_nothing(be_on, monkeypatch, cache):
    be_on("linux-x86_64")
    monkeypatch.setenv("CONDA_EXE", sys.executable)  # It has no command called `create`.
    assert "could not fetch Python 3.6: " in reason_for("0.20.4")
    assert "can't open file" in reason_for("0.20.3")
    assert not (cache / "pythons/3.6").exists()


def test_such_releases_fold_into_one_line_with_the_answer_on_record(be_on, capsys, tmp_path):
    be_on("darwin-arm64")
    words = ["--sklearn", "0.18.0..1.0.1", "--python", sys.executable]
    assert main([*words, "--json", str(tmp_path / "out.json")]) == 0
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    note = "(on record) not measured here: no wheels for Apple silicon before 1.0.2"
    assert lines[-3:-1] == [f"0.18.0 no {note}", f"0.18.1 to 1.0.1 yes {note}"]
    first, *_, measured = json.loads((tmp_path / "out.json").read_text())["results"]
    assert (first["answer"], first["on_record"]) == ("unknown", "no")
    assert (measured["answer"], measured["on_record"]) == ("yes", None)


def test_an_answer_on_record_alone_is_no_verdict(be_on, capsys):
    be_on("darwin-arm64")
    assert main(["--sklearn", "0.24"]) == 3
    assert "yes (on record)" in capsys.readouterr().out


def test_a_build_that_fails_gets_no_answer_from_the_record(index, cli):
    index.reachable = False
    done = cli("--sklearn", "1.7.2", "--python", "missing")
    assert done.returncode == 2
    assert "on record" not in done.stdout
