"""The probed side of a control or an experiment: `rerun LOG_FILE PROGRAM...`.

Standard input holds a JSON object, which maps the paths of modules to the source to load in their
place. No file is changed. With an empty object, the program is simply run again.
"""

import importlib
import json
import os
import random
import sys
from importlib.machinery import SourceFileLoader
from typing import Any, Dict, List

from . import trial


def seed_global_generators() -> None:
    """Give every rerun the same luck, so that two of them never differ by an unseeded draw.

    Two releases that act alike then give one result. If their first runs gave two, at least one of
    those fails to repeat, however few values the result can take.
    """
    import numpy

    random.seed(0)
    numpy.random.seed(0)


def keep_work_in_this_thread() -> None:
    """Make joblib ignore `n_jobs`: a worker would have neither our tracer nor our edits."""
    for name in ("joblib", "sklearn.externals.joblib"):  # It was bundled before release 0.21.
        try:
            _limit_to_one_job(importlib.import_module(name).Parallel)
        except ImportError:
            continue
        return


def _limit_to_one_job(parallel: Any) -> None:
    initialise = parallel.__init__

    def with_one_job(self: Any, *args: Any, **options: Any) -> None:
        initialise(self, *args, **options)
        self.n_jobs = 1

    parallel.__init__ = with_one_job


def _load_instead(sources: Dict[str, str]) -> None:
    by_path = {os.path.realpath(path): source for path, source in sources.items()}
    get_code = SourceFileLoader.get_code

    def get_edited_code(self: SourceFileLoader, name: str) -> Any:
        source = by_path.get(os.path.realpath(self.path)) if name.startswith("sklearn") else None
        if source is None:
            return get_code(self, name)
        return compile(source, self.path, "exec", dont_inherit=True)

    SourceFileLoader.get_code = get_edited_code  # type: ignore[method-assign, assignment]


def main(words: List[str]) -> None:
    sources = json.load(sys.stdin)
    if sources:
        _load_instead(sources)
        keep_work_in_this_thread()
    seed_global_generators()
    trial.main(words)
