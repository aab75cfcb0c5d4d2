"""A second scikit-learn that needs no download: a copy of the installed one, with lines edited."""

import os
import shutil
import sysconfig
import venv
from pathlib import Path

import pytest
import sklearn
from installed import sklearn_from
from platforms import site_packages

from probe.environments.interpreter import from_path

EDITS = {
    "naive_bayes.py": [
        ("priors=None, var_smoothing=1e-9", "priors=None, var_smoothing=1e-1"),
        # The same code, laid out anew.
        ("n_classes = len(self.classes_)", "n_classes = len(  # How many?\n self.classes_,\n)"),
    ],
    "metrics/_regression.py": [("xp.abs(y_pred - y_true)", "2 * xp.abs(y_pred - y_true)")],
    "preprocessing/_data.py": [("BOUNDS_THRESHOLD = 1e-7", "BOUNDS_THRESHOLD = 1e-2")],
}


@pytest.fixture(scope="session")
def edited(tmp_path_factory):
    """The interpreter of an environment whose scikit-learn has `EDITS`."""
    if not sklearn_from("1.7"):
        pytest.skip("the edits are to lines that came with scikit-learn 1.7")
    folder = tmp_path_factory.mktemp("environments") / "edited"
    venv.create(folder, symlinks=os.name != "nt")
    packages = site_packages(folder)
    (packages / "ours.pth").write_text(sysconfig.get_path("purelib"))
    installed = Path(sklearn.__file__).parents[1]
    for source in (installed / "sklearn", *installed.glob("scikit_learn*")):
        shutil.copytree(source, packages / source.name, ignore=shutil.ignore_patterns("tests"))
    for path, replacements in EDITS.items():
        text = (packages / "sklearn" / path).read_text("utf-8")
        for old, new in replacements:
            assert old in text, f"this release of scikit-learn has no {old!r} to edit"
            text = text.replace(old, new)
        (packages / "sklearn" / path).write_text(text, "utf-8")
    return str(from_path(folder).python)
