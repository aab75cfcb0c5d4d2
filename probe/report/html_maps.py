"""Draws a run's fold map for a page, as SVG that stretches to any width."""

from collections.abc import Iterator
from html import escape
from itertools import groupby

from probe.analysis.runs import Run
from probe.output.text import printable
from probe.report import maps
from probe.report.summary import Summary

_BINS = 300  # Each is two or three pixels wide on a full page, and the file stays small.
_FAULT_COLOUR = "currentColor"  # Black on a light page, and white on a dark one.


def _bars(cells: list[tuple[str, float, float]]) -> str:
    """One rectangle per stretch of equal (colour, top, height) cells."""
    rectangles, left = [], 0
    for (colour, top, height), stretch in groupby(cells):
        width = len(list(stretch))
        if height:
            rectangles.append(
                f'<rect x="{left}" y="{top:.2f}" width="{width}" height="{height:.2f}" '
                f'fill="{colour}"/>'
            )
        left += width
    return "".join(rectangles)


def _picture(label: str, bins: int, shapes: str) -> str:
    return (
        f'<dt>{label}</dt><dd><svg role="img" aria-label="{label}" viewBox="0 0 {bins} 1" '
        f'preserveAspectRatio="none" shape-rendering="crispEdges">{shapes}</svg></dd>'
    )


def _key(run: Run, picture: maps.FoldMap) -> str:
    key = [(maps.TRAIN_COLOUR, "train"), (maps.TEST_COLOUR, "test")]
    key += [(_FAULT_COLOUR, picture.fault)] if picture.fault else []
    key += maps.class_key(run)
    if any(maps.MIXED in codes for codes in picture.strips.values()):
        key.append((maps.MIXED_COLOUR, "mixed"))
    entries = "".join(
        f'<span><i style="background:{colour}"></i>{escape(printable(name))}</span>'
        for colour, name in key
    )
    groups = "<span>a change of colour is a new group</span>" if "group" in picture.strips else ""
    return f'<p class="key">{entries}{groups}</p>'


def fold_map_html(run: Run, summary: Summary) -> Iterator[str]:
    findings = summary.findings_of[run]
    picture = maps.fold_map(run, summary.evidence, findings, bins=_BINS, most_bands=24)
    yield '<dl class="map">'
    for band in picture.bands:
        train = [(maps.TRAIN_COLOUR, 0.0, share) for share in band.train.tolist()]
        test = [(maps.TEST_COLOUR, 1 - share, share) for share in band.test.tolist()]
        fault = [(_FAULT_COLOUR, 0.3, 0.4 * marked) for marked in band.at_fault.tolist()]
        yield _picture(band.label, len(train), _bars(train) + _bars(test) + _bars(fault))
    for name, codes in picture.strips.items():
        cells = [(maps.strip_colour(code), 0.0, 1.0) for code in codes.tolist()]
        yield _picture(name, len(cells), _bars(cells))
    ticks = "".join(f"<span>{tick:,}</span>" for tick in picture.ticks)
    yield f'<dt></dt><dd><div class="axis">{ticks}</div>'
    yield f'<div class="axis-name">{escape(picture.axis)}</div></dd></dl>'
    yield _key(run, picture)
