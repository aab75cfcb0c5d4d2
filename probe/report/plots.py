"""Draws fold maps with matplotlib, which is an extra."""

import importlib.util
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from probe.analysis.evidence import Evidence
from probe.analysis.runs import Run
from probe.errors import ProbeError
from probe.output.text import printable
from probe.report import maps
from probe.report.summary import Summary
from probe.storage.files import written_whole

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_WIDTH = 8


def _drawable(evidence: Evidence) -> list[Run]:
    if importlib.util.find_spec("matplotlib") is None:
        raise ProbeError("plots need matplotlib: pip install matplotlib")
    runs = [group.example for group in Summary(evidence).groups if group.example.fits]
    if not runs:
        raise ProbeError("there is nothing to plot: no fits were recorded")
    return runs


def _picture(run: Run, evidence: Evidence) -> maps.FoldMap:
    return maps.fold_map(run, evidence, bins=600, most_bands=24)


def _height(picture: maps.FoldMap) -> float:
    return 1.2 + 0.28 * (len(picture.bands) + len(picture.strips))


def _draw(ax: "Axes", picture: maps.FoldMap, run: Run, preview: bool) -> None:
    from matplotlib.colors import to_rgb

    edges = np.linspace(0, picture.rows, len(picture.bands[0].train) + 1)
    for place, band in enumerate(picture.bands):
        top, bottom, first = place - 0.4, place + 0.4, place == 0
        for label, shape, baseline, colour in (
            ("train", top + 0.8 * band.train, top, maps.TRAIN_COLOUR),
            ("test", bottom - 0.8 * band.test, bottom, maps.TEST_COLOUR),
        ):
            label = label if first else f"_{label}"
            ax.stairs(shape, edges, baseline=baseline, fill=True, color=colour, label=label)
    for place, codes in enumerate(picture.strips.values(), len(picture.bands)):
        colours = [[to_rgb(maps.strip_colour(code)) for code in codes.tolist()]]
        extent = (0, picture.rows, place + 0.4, place - 0.4)
        ax.imshow(colours, extent=extent, aspect="auto", interpolation="nearest")
    labels = [band.label for band in picture.bands] + list(picture.strips)
    ax.set_yticks(range(len(labels)), labels)
    ax.set(xlim=(0, picture.rows), ylim=(len(labels) - 0.5, -0.5))
    ax.set_xlabel("row of the inner run's data" if run.parent else "row")
    title = f"{'Preview of ' if preview else ''}{printable(run.title)}: {run.verdict}"
    ax.set_title(title, loc="left", fontsize="medium", parse_math=False)
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)


def plot_run(evidence: Evidence, run: Run | None, ax: "Axes | None") -> "Axes":
    drawable = _drawable(evidence)
    run = run or next((each for each in drawable if each.kind != "holdout"), drawable[0])
    if not run.fits:
        raise ProbeError(f"there is nothing to plot: {run.title} has no recorded fits")
    picture = _picture(run, evidence)
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(figsize=(_WIDTH, _height(picture)), layout="constrained")[1]
    _draw(ax, picture, run, evidence.is_preview)
    return ax


def save_plot(evidence: Evidence, path: Path) -> None:
    """One panel for each run that the report shows."""
    runs = _drawable(evidence)
    from matplotlib.figure import Figure

    pictures = [_picture(run, evidence) for run in runs]
    heights = [_height(picture) for picture in pictures]
    figure = Figure(figsize=(_WIDTH, sum(heights)), layout="constrained")
    kind, known = path.suffix[1:].lower() or "png", figure.canvas.get_supported_filetypes()
    if kind not in known:
        raise ProbeError(f"cannot draw {path.name}: use an ending such as .png, .svg or .pdf")
    axes = figure.subplots(len(runs), squeeze=False, height_ratios=heights)[:, 0]
    for ax, picture, run in zip(axes, pictures, runs, strict=True):
        _draw(ax, picture, run, evidence.is_preview)
    with written_whole(path) as file:
        figure.savefig(file, format=kind, dpi=130)
