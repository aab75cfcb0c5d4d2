"""For tests of what only newer releases of scikit-learn have. CI runs the oldest one too."""

import pytest
import sklearn
from packaging.version import Version


def sklearn_from(version):
    return Version(sklearn.__version__).release >= Version(version).release


def needs_sklearn(version):
    return pytest.mark.skipif(not sklearn_from(version), reason=f"needs scikit-learn {version}")
