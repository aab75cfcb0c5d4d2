import contextlib
import os
import subprocess
import sysconfig

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
# Hypothesis also draws the constants that it finds in whichever of our modules are loaded. A test's
# examples would then depend on the tests before it, in spite of the seed.
with contextlib.suppress(ImportError):  # The oldest release that we support does not do so.
    from hypothesis.internal.conjecture import providers

    providers.is_local_module_file = lambda path: False

# These options are for this run, and not for the runs of pytest that some tests start.
os.environ.pop("PYTEST_ADDOPTS", None)


@pytest.fixture
def cli(tmp_path):
    """Run the real command in a scratch folder, as a user with no environment activated."""

    def run(*words, env=None, **options):
        ours = ("VIRTUAL_ENV", "CONDA_PREFIX", "PYTEST_CURRENT_TEST")
        inherited = {k: v for k, v in os.environ.items() if k not in ours}
        return subprocess.run(
            [os.path.join(sysconfig.get_path("scripts"), "probe"), *map(str, words)],
            env={**inherited, "COLUMNS": "100", **(env or {})},
            **{"cwd": tmp_path, "capture_output": True, "text": True, **options},
        )

    return run


@pytest.fixture
def spy(tmp_path):
    from spy import Spy

    return Spy(str(tmp_path / "journal"))
