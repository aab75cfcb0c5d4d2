"""Which releases of scikit-learn can be installed on which kind of computer.

The release table lists the wheels for Linux on x86-64. From its first release on, every other
platform has wheels for the same Pythons, so a few facts describe it. The release tests check each
of them against the package index.
"""

import platform
import sys
import sysconfig
from collections.abc import Mapping
from dataclasses import dataclass, field

from packaging.version import Version

from probe.environments.releases import Release
from probe.errors import CannotBuildHere

OLDEST_PYTHON = "3.6"
"""The oldest that the recorder runs on."""


@dataclass(frozen=True)
class Platform:
    name: str
    """As it reads after "no wheels for"."""
    first_release: str
    oldest_python: str = OLDEST_PYTHON
    later_dates: Mapping[str, str] = field(default_factory=dict)
    """For releases whose own wheel, or SciPy's, reached this platform late."""

    def pythons_for(self, release: Release) -> list[str]:
        """The Pythons that the release has a wheel for here, oldest first."""
        if Version(release.version) < Version(self.first_release):
            raise CannotBuildHere(f"no wheels for {self.name} before {self.first_release}")
        return [p for p in release.pythons if Version(p) >= Version(self.oldest_python)]

    def date_for(self, release: Release) -> str:
        """The last day from which the release's dependencies are taken."""
        return self.later_dates.get(release.version, release.dependencies_as_of)


_AFTER_SCIPY_1 = "2017-11-22"  # SciPy 1.0 was the first with wheels for Windows.

PLATFORMS = {
    # 0.18.0 has no wheel for Python 3.6 anywhere. Only here is it known to build from source.
    "linux-x86_64": Platform("Linux", "0.18.0"),
    "linux-aarch64": Platform("Linux on ARM", "0.24.0", later_dates={"0.24.1": "2021-05-28"}),
    "win-amd64": Platform(
        "Python 3.6 on Windows",
        "0.18.2",
        later_dates={"0.18.2": _AFTER_SCIPY_1, "0.19.0": _AFTER_SCIPY_1},
    ),
    "win-arm64": Platform("Windows on ARM", "1.8.0"),
    "darwin-x86_64": Platform(
        "Python 3.6 on macOS", "0.18.1", later_dates={"0.18.1": _AFTER_SCIPY_1}
    ),
    "darwin-arm64": Platform("Apple silicon", "1.0.2", oldest_python="3.8"),
}


def this_platform() -> Platform:
    """That of the running Python. On one that is not listed, uv finds out what installs."""
    # Windows names the processor even to a Python that it emulates, so ask Python there.
    on_windows = sys.platform == "win32"
    key = sysconfig.get_platform() if on_windows else f"{sys.platform}-{platform.machine()}"
    # Elsewhere only 0.18.0 is ruled out, with "no wheels for Python 3.6 before 0.18.1".
    return PLATFORMS.get(key, Platform("Python 3.6", "0.18.1"))
