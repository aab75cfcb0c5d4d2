"""Draws fold maps with matplotlib, which is an extra."""

import importlib.util
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from probe.analysis.codes import Level
from probe.analysis.evidence import Evidence
from probe.analysis.runs import Run
from probe.errors import ProbeError
from probe.output.text import printable
from probe.report import maps
from probe.report.run_lines import VERDICT_WORDS
from probe.report.summary import Summary, crash_notice
from probe.storage.files import written_whole

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_WIDTH = 8  # Inches.


def _drawable(summary: Summary) -> list[Run]:
    if importlib.util.find_spec("matplotlib") is None:
        raise ProbeError("plots need matplotlib: pip install matplotlib")
    runs = [group.example for group in summary.groups if group.example.fits]
    if not runs:
        raise ProbeError("there is nothing to plot: no fits were recorded")
    return runs


def _picture(run: Run, summary: Summary) -> maps.FoldMap:
    return maps.fold_map(run, summary.evidence, summary.findings_of[run], bins=600, most_bands=24)


def _height(picture: maps.FoldMap) -> float:
    """In inches: room for the title and the axis, and a fixed height for each band."""
    return 1.2 + 0.28 * max(4, len(picture.bands) + len(picture.strips))


def _title(run: Run, summary: Summary) -> str:
    faults = [each.code for each in summary.findings_of[run] if each.level != Level.NOTE]
    outcome = ", ".join(dict.fromkeys(faults)) or VERDICT_WORDS[run.verdict]
    title = f"{'inner ' if run.parent else ''}{run.title}{': ' if outcome else ''}{outcome}"
    title = f"Preview of {title}" if summary.evidence.is_preview else title
    lines = filter(None, [crash_notice(summary.evidence), title])
    return "\n".join(map(printable, lines))


def _draw(ax: "Axes", picture: maps.FoldMap, run: Run, summary: Summary) -> None:
    from matplotlib.colors import to_rgb
    from matplotlib.patches import Patch

    edges = np.linspace(0, picture.rows, len(picture.bands[0].train) + 1)
    for place, band in enumerate(picture.bands):
        top, bottom = place - 0.4, place + 0.4
        for shape, baseline, colour in (
            (top + 0.8 * band.train, top, maps.TRAIN_COLOUR),
            (bottom - 0.8 * band.test, bottom, maps.TEST_COLOUR),
        ):
            ax.stairs(shape, edges, baseline=baseline, fill=True, color=colour)
        if band.at_fault.any():
            middle = place - 0.15
            ax.stairs(
                middle + 0.3 * band.at_fault, edges, baseline=middle, fill=True, color="black"
            )
    for place, codes in enumerate(picture.strips.values(), len(picture.bands)):
        colours = [[to_rgb(maps.strip_colour(code)) for code in codes.tolist()]]
        extent = (0, picture.rows, place + 0.4, place - 0.4)
        ax.imshow(colours, extent=extent, aspect="auto", interpolation="nearest")
    labels = [band.label for band in picture.bands] + list(picture.strips)
    ax.set_yticks(range(len(labels)), labels)
    ax.set(xlim=(0, picture.rows), ylim=(len(labels) - 0.5, -0.5))
    ax.set_xlabel(picture.axis)
    ax.set_title(_title(run, summary), loc="left", fontsize="medium", parse_math=False)
    key = [(maps.TRAIN_COLOUR, "train"), (maps.TEST_COLOUR, "test")]
    key += [("black", "at fault")] if picture.fault else []
    handles = [
        Patch(color=colour, label=printable(name)) for colour, name in key + maps.class_key(run)
    ]
    legend = ax.legend(handles=handles, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    for text in legend.get_texts():
        text.set_parse_math(False)


def plot_run(evidence: Evidence, run: Run | None, ax: "Axes | None") -> "Axes":
    summary = Summary(evidence)
    drawable = _drawable(summary)
    run = run or next((each for each in drawable if each.kind != "holdout"), drawable[0])
    if not run.fits:
        raise ProbeError(f"there is nothing to plot: {run.title} has no recorded fits")
    picture = _picture(run, summary)
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(figsize=(_WIDTH, _height(picture)), layout="constrained")[1]
    _draw(ax, picture, run, summary)
    return ax


def save_plot(evidence: Evidence, path: Path, ignore: Collection[str] = ()) -> None:
    """One panel for each run that the report shows."""
    summary = Summary(evidence, ignore)
    runs = _drawable(summary)
    from matplotlib.figure import Figure

    pictures = [_picture(run, summary) for run in runs]
    heights = [_height(picture) for picture in pictures]
    figure = Figure(figsize=(_WIDTH, sum(heights)), layout="constrained")
    kind, known = path.suffix[1:].lower() or "png", figure.canvas.get_supported_filetypes()
    if kind not in known:
        raise ProbeError(f"cannot draw {path.name}: use an ending such as .png, .svg or .pdf")
    axes = figure.subplots(len(runs), squeeze=False, height_ratios=heights)[:, 0]
    for ax, picture, run in zip(axes, pictures, runs, strict=True):
        _draw(ax, picture, run, summary)
    with written_whole(path) as file:
        figure.savefig(file, format=kind, dpi=130)
