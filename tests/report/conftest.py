import pytest

import probe


@pytest.fixture
def recorded():
    def recorded(work, **declared):
        with probe.record(**declared) as recording:
            work()
        return recording

    return recorded


@pytest.fixture
def shown(capsys, monkeypatch):
    """The report as one line, so that a test need not know where it wraps."""

    def shown(recording, **options):
        monkeypatch.setenv("COLUMNS", "200")
        recording.show(**options)
        return " ".join(capsys.readouterr().out.split())

    return shown
