"""Why does a run have no score?"""

import numpy as np

from probe.analysis.codes import FindingCode, Level
from probe.analysis.findings import fixes
from probe.analysis.findings.finding import Finding
from probe.analysis.phrases import counted
from probe.analysis.runs import Fit, Run


def _has_one_class(fit: Fit, side: str) -> bool:
    classes = fit.run.table.targets
    return classes is not None and len(np.unique(classes[getattr(fit.split, side)])) == 1


def _cause(fit: Fit) -> tuple[str, str, str]:
    """The cause, the fix, and the fix as code."""
    failure, side = fit.evaluation.failure, "train" if fit.failed else "test"
    if _has_one_class(fit, side) and len(fit.split.test) > 1:
        cause = f"the {'training' if fit.failed else 'test'} rows are all of one class"
        code = fixes.STRATIFIED_HOLDOUT if fit.run.kind == "holdout" else fixes.STRATIFIED_FOLDS
        if "tratified" in fit.run.splitter.text:
            return cause, "use fewer folds or more rows, so that each part has every class", ""
        return cause, "split so that each part has every class", code
    if not fit.failed and len(fit.split.test) == 1:
        cause = "this score is not defined for a single test row"
        return cause, "use larger test folds, or a score such as the error", fixes.SEEDED_SPLITTER
    cause = "the scorer returned NaN" if failure == "nan" else f"they raised {failure}"
    return cause, "let the error through, to read its message", fixes.SHOW_THE_ERROR


def score_is_nan(run: Run) -> Finding | None:
    broken = [fit for fit in run.fits if fit.evaluation.failure]
    if not broken or run.problem:  # An error that stopped the run has been seen already.
        return None
    cause, fix, code = _cause(broken[0])
    what = "failed" if broken[0].failed else "could not be scored"
    message = f"{len(broken):,} of {counted(len(run.fits), 'fit')} {what}: {cause}"
    return Finding(FindingCode.SCORE_IS_NAN, Level.WARNING, message, fix, run, fix_code=code)
