"""Every step from recording to drawing, on every workload, or on those named as arguments."""

import contextlib
import io
import sys
import tempfile
from pathlib import Path

from timing import best_times, peak_megabytes, print_row, print_table_head, timed
from workloads import WORKLOADS

import probe
from probe.analysis.two_recordings import diff_runs
from probe.report.html_report import html_page
from probe.report.plots import save_plot

STEPS = ("findings", "save", "load", "terminal", "HTML", "plot", "diff")


def measure(name, folder):
    work, recordings = WORKLOADS[name](), []

    def recorded():
        recordings.clear()
        with probe.record() as recording:
            work()
        assert all(run.verdict != "unknown" for run in recording.runs)
        recordings.append(recording)

    first = timed(work)[0]
    times = best_times({"plain": work, "probe": recorded}, rounds=1 if first > 30 else 3)
    added = peak_megabytes(recorded) - peak_megabytes(work) if "000 rows" in name else None
    recording, saved = recordings[0], folder / "saved"
    steps = [
        lambda: recording.findings,
        lambda: recording.save(saved),
        lambda: probe.load(saved).runs,
        recording.show,
        lambda: html_page(recording),
        lambda: save_plot(recording, folder / "map.png"),
        lambda: diff_runs(recording.runs, probe.load(saved).runs),
    ]
    with contextlib.redirect_stdout(io.StringIO()):
        seconds = [f"{timed(step)[0]:.2f}" for step in steps]
    print_row(
        name,
        f"{times['plain']:.2f}",
        f"{times['probe'] / times['plain']:.2f}x",
        "" if added is None else f"{added:.0f}",
        *seconds,
        f"{saved.stat().st_size / 1e6:.2f}",
    )


if __name__ == "__main__":
    print_table_head("job", "plain", "recorded", "added MB", *STEPS, "file MB")
    with tempfile.TemporaryDirectory() as scratch:
        for workload in sys.argv[1:] or WORKLOADS:
            measure(workload, Path(scratch))
