"""Real changes of scikit-learn, each a program in tests/across/changes that shows it."""

import ast
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).parents[1] / "across" / "changes"


class KnownChange(NamedTuple):
    path: Path
    releases: str
    kind: str
    cause: str  # Model-labelled, from the changelog and the source. `or` separates alternatives.
    chosen: str  # Whether before or after the ranking was written.

    def rank_in(self, results):
        """The place of the true cause among the suspects of `probe why --json`, or None."""
        causes = self.cause.split(" or ")
        ranks = [
            rank
            for result in results
            for rank, suspect in enumerate(result["suspects"], 1)
            if suspect["symbol"] in causes
        ]
        return min(ranks, default=None)


def known_changes():
    changes = []
    for path in sorted(FOLDER.glob("*.py")):
        fields = ast.get_docstring(ast.parse(path.read_bytes())).rpartition("\n\n")[2]
        changes.append(KnownChange(path, **dict(f.split(": ") for f in fields.splitlines())))
    return sorted(changes, key=lambda change: change.chosen != "before")
