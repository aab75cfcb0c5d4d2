"""Whatever passes in scikit-learn's own test suite must pass under the recorder."""

import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest


def passed(report):
    cases = ElementTree.parse(report).iter("testcase")
    return {case.get("name") for case in cases if not {c.tag for c in case} - {"system-out"}}


@pytest.mark.slow
@pytest.mark.parametrize("module", ["test_search", "test_successive_halving", "test_validation"])
def test_it_passes_under_the_recorder(cli, tmp_path, module):
    words = ["-m", "pytest", "-q", "--pyargs", f"sklearn.model_selection.tests.{module}"]
    subprocess.run(
        [sys.executable, *words, "--junitxml=plain.xml"], cwd=tmp_path, capture_output=True
    )
    done = cli("run", "--json", "runs.json", "--html", "runs.html", *words, "--junitxml=ours.xml")
    plain = passed(tmp_path / "plain.xml")
    assert len(plain) > 50
    assert plain - passed(tmp_path / "ours.xml") == set()
    assert "Traceback" not in done.stderr
    runs = json.loads((tmp_path / "runs.json").read_text())["results"][0]["runs"]
    assert len(runs) > 50
    assert not [run["cause"] for run in runs if "the probe could not" in run["cause"]]
