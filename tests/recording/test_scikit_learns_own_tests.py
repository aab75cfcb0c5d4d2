"""Whatever passes in scikit-learn's own test suite must pass under the recorder."""

import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest

SELECTION = "sklearn.model_selection.tests."
SUITES = {
    "searches": [SELECTION + "test_search", SELECTION + "test_successive_halving"],
    "validation": [SELECTION + "test_validation", SELECTION + "test_split"],
    "pipelines and routing": [
        "sklearn.tests.test_pipeline",
        "sklearn.tests.test_metadata_routing",
        "sklearn.tests.test_metaestimators_metadata_routing",
    ],
    # One estimator of each kind: all of them together take half an hour.
    "estimator checks": [
        "sklearn.tests.test_common",
        "-k",
        "StandardScaler or RidgeCV or SelectKBest or TargetEncoder or KMeans or Pipeline",
    ],
}


def passed(report):
    cases = ElementTree.parse(report).iter("testcase")
    return {
        (case.get("classname"), case.get("name"))
        for case in cases
        if not {c.tag for c in case} - {"system-out"}
    }


@pytest.mark.slow
@pytest.mark.parametrize("suite", SUITES)
def test_it_passes_under_the_recorder(cli, tmp_path, suite):
    words = ["-m", "pytest", "-q", "--pyargs", *SUITES[suite]]
    subprocess.run(
        [sys.executable, *words, "--junitxml=plain.xml"], cwd=tmp_path, capture_output=True
    )
    done = cli("run", "--json", "runs.json", "--html", "runs.html", *words, "--junitxml=ours.xml")
    plain = passed(tmp_path / "plain.xml")
    assert len(plain) > 50
    assert plain - passed(tmp_path / "ours.xml") == set()
    assert "Traceback" not in done.stderr
    runs = json.loads((tmp_path / "runs.json").read_text())["results"][0]["runs"]
    assert len(runs) > 5
    assert "the probe could not" not in (tmp_path / "runs.json").read_text()
