"""`probe.preview`: which splits a search would use, found without training a model."""

import contextlib
import copy
import functools
import random
from collections.abc import Iterator
from typing import Any

import numpy as np

from probe.api.recording import Recording, recording_of
from probe.api.searches import fit_search
from probe.capture.learning import has_base
from probe.capture.log import Log
from probe.errors import BadArgument


@contextlib.contextmanager
def global_random_state_kept() -> Iterator[None]:
    numpy_state, python_state = np.random.get_state(), random.getstate()
    try:
        yield
    finally:
        np.random.set_state(numpy_state)
        random.setstate(python_state)


def _untrainable(estimator: Any, search_name: str) -> Any:
    """A copy of the estimator whose `fit` raises.

    A preview skips the fits that go through scikit-learn's own loop. A search that calls `fit` in
    another way must be stopped, or it would really train.
    """

    @functools.wraps(type(estimator).fit)
    def fit(*args: Any, **kwargs: Any) -> None:
        raise BadArgument(f"{search_name} trains in a loop of its own, so it cannot be previewed")

    kind = type(estimator)
    stand_in = copy.copy(estimator)
    stand_in.__class__ = type(kind.__name__, (kind,), {"fit": fit, "__module__": kind.__module__})
    return stand_in


def _dry_copy(search: Any) -> Any:
    """A clone of the search that is set up to be previewed."""
    from sklearn.base import clone

    if not has_base(type(search), "BaseSearchCV"):
        raise BadArgument(
            f"preview takes a search such as GridSearchCV(model, grid), not {search!r}"
        )
    if isinstance(getattr(search, "cv", None), Iterator):
        raise BadArgument("cv is a generator, which a preview would use up: pass list(cv) instead")
    dry = clone(search)  # Copies the splitter, with any RandomState in it.
    vars(dry).pop("_skl_callbacks", None)  # They are the user's objects, and would log a real fit.
    dry.estimator = _untrainable(dry.estimator, type(search).__name__)
    dry.refit, dry.n_jobs, dry.verbose = False, 1, 0
    if isinstance(dry.scoring, (dict, list, tuple, set)):  # Without a refit, one metric must do.
        metrics = dry.scoring.values() if isinstance(dry.scoring, dict) else dry.scoring
        dry.scoring = next(iter(metrics))
    return dry


def preview(
    search: Any, X: Any, y: Any = None, *, groups: Any = None, **fit_params: Any
) -> Recording:
    """Record which splits `search` would use, by running its loop on a copy with no training."""
    with global_random_state_kept():
        dry = _dry_copy(search)
        with recording_of(Log(preview=True)) as recording:
            fit_search(dry, X, y, groups, fit_params)
    return recording
