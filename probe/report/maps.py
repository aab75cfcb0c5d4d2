"""The numbers behind every picture of a run."""

from dataclasses import dataclass
from string import ascii_uppercase

import numpy as np

from probe.analysis.evidence import Evidence
from probe.analysis.rows import mask_of
from probe.analysis.runs import Run
from probe.capture.log import Array
from probe.report.details import ends, shown_folds

MIXED = -1
# Okabe and Ito's colours, which stay apart under colour blindness.
TRAIN_COLOUR, TEST_COLOUR, MIXED_COLOUR = "#56b4e9", "#d55e00", "#bbbbbb"
STRIP_COLOURS = ("#009e73", "#f0e442", "#0072b2", "#cc79a7", "#e69f00", "#333333")


@dataclass
class Band:
    """One split. Each bin of neighbouring rows has its share of training and of test rows."""

    label: str
    train: Array
    test: Array


@dataclass
class FoldMap:
    rows: int
    bands: list[Band]
    # Per bin, the class or group that its rows have, or MIXED.
    strips: dict[str, Array]


def fold_map(run: Run, evidence: Evidence, *, bins: int, most_bands: int) -> FoldMap:
    rows = run.table.rows
    bins = min(bins, rows)
    starts = np.arange(bins) * rows // bins
    sizes = np.diff(starts, append=rows)

    def share(indices: Array) -> Array:
        shares: Array = np.add.reduceat(mask_of(indices, rows), starts, dtype=np.int64) / sizes
        return shares

    def strip(codes: Array) -> Array:
        lowest, highest = np.minimum.reduceat(codes, starts), np.maximum.reduceat(codes, starts)
        return np.where(lowest == highest, lowest, MIXED)

    fits = [fits[0] for fits in shown_folds(run)]
    labels = [f"fold {fit.fold}" for fit in fits]
    if len({fit.round for fit in fits}) > 1:
        labels = [f"round {fit.round} fold {fit.fold}" for fit in fits]
    elif witness := run.judgement.witness:
        fits = [
            fit for fit in run.fits if fit.candidate in witness[:2] and fit.fold < most_bands // 2
        ]
        labels = [f"cand. {fit.candidate} fold {fit.fold}" for fit in fits]
    shown, _ = ends(list(zip(labels, fits, strict=True)), most_bands)
    bands = [Band(label, share(fit.split.train), share(fit.split.test)) for label, fit in shown]
    classes = run.table.targets if run.table.class_names else None
    codes = {"class": classes, "group": evidence.labels.of(run, "groups")}
    return FoldMap(rows, bands, {name: strip(c) for name, c in codes.items() if c is not None})


def split_letters(run: Run) -> list[list[str]]:
    """For each candidate and fold, a name that is the same exactly when the split is."""
    names: dict[bytes, str] = {}
    for fit in run.distinct_fits:
        cycle, letter = divmod(len(names), len(ascii_uppercase))
        names[fit.split.key] = ascii_uppercase[letter] + (str(cycle + 1) if cycle else "")
    return [[names[split.key] for split in candidate.folds] for candidate in run.by_candidate]


def strip_colour(code: int) -> str:
    return MIXED_COLOUR if code == MIXED else STRIP_COLOURS[code % len(STRIP_COLOURS)]
