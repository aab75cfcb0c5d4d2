"""Finds the rows that a map marks as at fault.

A finding lists only the rows of the first fold in which it was found. A map shows several folds, so
the rows are worked out again for each.
"""

import numpy as np

from probe.analysis.codes import FindingCode, Level
from probe.analysis.evidence import Evidence
from probe.analysis.findings import Finding
from probe.analysis.rows import Part, are_among
from probe.analysis.runs import Fit
from probe.capture.log import Array

_NONE = np.zeros(0, np.int64)


def _rows_of(finding: Finding, fit: Fit, evidence: Evidence) -> Array:
    run, train, test = fit.run, fit.split.train, fit.split.test
    if finding.code == FindingCode.TRAIN_TEST_OVERLAP:
        return test[are_among(test, train)]
    if finding.code == FindingCode.GROUP_ON_BOTH_SIDES:
        groups = evidence.labels.of(run, "groups")
        if groups is not None:
            return test[are_among(groups[test], groups[train]) & (groups[test] >= 0)]
    if finding.code == FindingCode.TRAINED_ON_FUTURE:
        times = evidence.labels.of(run, "times")
        if times is not None:
            known = times[test][times[test] >= 0]
            later: Array = times[train] > known.min(initial=times.max())
            return train[later]

    if finding.run is run and finding.rows is not None:
        # A search must not use a held-out row at all. Other rows are at fault only if tested.
        used = (
            np.concatenate([train, test]) if finding.code == FindingCode.HOLDOUT_IN_SEARCH else test
        )
        return used[are_among(used, finding.rows)]
    if finding.step is not None and finding.step.table is not None:
        # The finding's rows are those of another run with the same leak, so work out this run's.
        index = evidence.index
        tested = index.ids(Part(run.table, test))
        learned = are_among(tested, index.sure_ids(Part(finding.step.table)))
        return test[learned | index.are_invented(tested)]
    return _NONE


def rows_at_fault(finding: Finding, fit: Fit, evidence: Evidence) -> Array:
    """The rows to mark in this fit's split, counted in the run's own data. A note marks none."""
    if finding.level == Level.NOTE:
        return _NONE
    rows, unsure = _rows_of(finding, fit, evidence), fit.split.unsure
    return rows if unsure is None else rows[~are_among(rows, unsure)]
