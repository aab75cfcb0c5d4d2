"""Works out a run's fold map, which the terminal, the page and the plot then draw.

A map has a band for each split. There are more rows than pixels or characters, so neighbouring rows
are put in bins.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase

import numpy as np

from probe.analysis.codes import FindingCode
from probe.analysis.evidence import Evidence
from probe.analysis.findings import Finding
from probe.analysis.rows import mask_of
from probe.analysis.runs import Fit, Run
from probe.capture.log import Array
from probe.report.details import ends, shown_folds
from probe.report.faulty_rows import rows_at_fault

MIXED = -1  # Stands for the class or group of a bin whose rows have several.
# Okabe and Ito's colours, which stay apart under colour blindness. Black is kept for faults.
TRAIN_COLOUR, TEST_COLOUR, MIXED_COLOUR = "#56b4e9", "#d55e00", "#bbbbbb"
STRIP_COLOURS = ("#009e73", "#f0e442", "#0072b2", "#cc79a7", "#e69f00")


@dataclass
class Band:
    """One split. Each bin of neighbouring rows has its share of training and of test rows."""

    label: str
    train: Array
    test: Array
    at_fault: Array  # Whether the bin holds a row that a finding is about.


@dataclass
class FoldMap:
    rows: int
    bands: list[Band]
    # Per bin, the class or group that its rows have, or MIXED.
    strips: dict[str, Array]
    axis: str  # What the positions along a band are.
    fault: str  # What the marked rows have in common. Empty if none is marked.

    @property
    def ticks(self) -> list[int]:
        return [0, self.rows // 2, self.rows - 1]


def _row_order(
    run: Run, evidence: Evidence, findings: Sequence[Finding]
) -> tuple[Array | None, str]:
    """The order in which to draw the rows, and the words that say so on the axis.

    Ordering by group or by time lets the reader see whether groups are whole, and whether the test
    rows come last.
    """
    groups, times = evidence.labels.of(run, "groups"), evidence.labels.find(run, "times")
    codes = {finding.code for finding in findings}
    is_about_time = (
        FindingCode.TRAINED_ON_FUTURE in codes and FindingCode.GROUP_ON_BOTH_SIDES not in codes
    )
    if groups is not None and not is_about_time:
        return np.argsort(groups, kind="stable"), ", ordered by group"
    if times is not None and (is_about_time or times.table.time_source != "column"):
        return np.argsort(times.codes, kind="stable"), ", ordered by time"
    return None, ""


def _shown_fits(run: Run, most: int) -> list[tuple[str, Fit]]:
    """The fits that get a band, with their labels. If two candidates differ, both are shown."""
    fits = [fits[0] for fits in shown_folds(run)]
    labels = [f"fold {fit.fold}" for fit in fits]
    if len({fit.round for fit in fits}) > 1:
        labels = [f"round {fit.round} fold {fit.fold}" for fit in fits]
    elif witness := run.judgement.witness:
        fits = [fit for fit in run.fits if fit.candidate in witness[:2] and fit.fold < most // 2]
        labels = [f"cand. {fit.candidate} fold {fit.fold}" for fit in fits]
    elif len(fits) == 1:
        labels = ["split"]
    return ends(list(zip(labels, fits, strict=True)), most)[0]


def fold_map(
    run: Run, evidence: Evidence, findings: Sequence[Finding], *, bins: int, most_bands: int
) -> FoldMap:
    """The map of `run`, on which the rows of `findings` are marked."""
    rows = run.table.rows
    bins = min(bins, rows)
    starts = np.arange(bins) * rows // bins
    sizes = np.diff(starts, append=rows)
    order, ordered_by = _row_order(run, evidence, findings)

    def arranged(values: Array) -> Array:
        return values if order is None else values[order]

    def share(mask: Array) -> Array:
        shares: Array = np.add.reduceat(arranged(mask), starts, dtype=np.int64) / sizes
        return shares

    def strip(codes: Array) -> Array:
        lowest, highest = (
            end.reduceat(arranged(codes), starts) for end in (np.minimum, np.maximum)
        )
        return np.where(lowest == highest, lowest, MIXED)

    bands = []
    faults: dict[str, None] = {}
    for label, fit in _shown_fits(run, most_bands):
        marked = np.zeros(rows, dtype=bool)
        for finding in findings:
            at_fault = rows_at_fault(finding, fit, evidence)
            if len(at_fault):
                marked[at_fault], faults[finding.code] = True, None
        train, test = (share(mask_of(side, rows)) for side in (fit.split.train, fit.split.test))
        bands.append(Band(label, train, test, share(marked) > 0))
    classes = run.table.targets if run.table.class_names else None
    groups = evidence.labels.of(run, "groups")
    if groups is not None:  # Numbered without gaps, so that neighbours get different colours.
        groups = np.where(groups < 0, MIXED, np.unique(groups, return_inverse=True)[1])
    codes = {"class": classes, "group": groups}
    strips = {name: strip(each) for name, each in codes.items() if each is not None}
    axis = ("rows of the inner run's data" if run.parent else "rows") + ordered_by
    return FoldMap(rows, bands, strips, axis, f"at fault ({', '.join(faults)})" if faults else "")


def class_key(run: Run) -> list[tuple[str, str]]:
    """Each class's colour and name, if there are few enough for a colour to mean one class."""
    names = run.table.class_names or []
    if len(names) > len(STRIP_COLOURS) or any(name.startswith("#") for name in names):
        return []
    return [(strip_colour(code), f"class {name}") for code, name in enumerate(names)]


def split_letters(run: Run) -> list[list[str]]:
    """A letter for each candidate and fold. Two letters are equal exactly when the splits are."""
    names: dict[bytes, str] = {}
    for fit in run.distinct_fits:
        cycle, letter = divmod(len(names), len(ascii_uppercase))
        names[fit.split.key] = ascii_uppercase[letter] + (str(cycle + 1) if cycle else "")
    return [[names[split.key] for split in candidate.folds] for candidate in run.by_candidate]


def strip_colour(code: int) -> str:
    return MIXED_COLOUR if code == MIXED else STRIP_COLOURS[code % len(STRIP_COLOURS)]
