"""Do the groups given to `cross_val_score` reach an inner search by default?

keywords: nested cross-validation GroupKFold GridSearchCV metadata routing fit_params outer leakage
source:
    sklearn.model_selection._validation.cross_validate: _fit_and_score
    sklearn.model_selection._validation.cross_val_score: _fit_and_score

[no]
answer: The `groups` of `cross_val_score` go to the outer splitter alone. The inner search's
    splitter gets `None`.
why: `groups` is passed to the outer `cv.split`, and is not among the arguments of the inner `fit`.
unless: Groups that are passed as a fit parameter do arrive, cut down to the outer training rows.
advice: Also pass `params={"groups": groups}` (`fit_params=` before 1.4).
"""

# mypy: allow-untyped-defs, allow-untyped-calls, disable-error-code="var-annotated, misc"
import numpy as np
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, cross_val_score

X, y = np.arange(36).reshape(-1, 1), np.ones(36)
groups = np.arange(36) // 4
received = []


class Spy(KFold):  # A splitter that notes whether it is given groups.
    def split(self, X, y=None, groups=None):
        received.append(groups is not None)
        return super().split(X, y)


def experiment(**options):
    received.clear()
    search = GridSearchCV(KernelRidge(), {"alpha": [1, 2]}, cv=Spy(2))
    cross_val_score(search, X, y, groups=groups, cv=GroupKFold(3), **options)
    print("the inner splitter got groups, by call:", received)
    assert len(received) >= 3, "an inner search did not split"
    return all(received)


def _with_fit_params(fit_params):
    from inspect import signature

    name = "params" if "params" in signature(cross_val_score).parameters else "fit_params"
    return experiment(**{name: fit_params})


def control_yes():
    """the groups passed as a fit parameter too"""
    return _with_fit_params({"groups": groups})


def control_no():
    """None passed as the inner search's groups"""
    return _with_fit_params({"groups": None})
