"""How often `probe why` ranks the true cause first, and how long it takes across releases."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import (
    PROBE,
    children_cpu_seconds,
    command,
    print_row,
    print_table_head,
    timed,
    warm_times,
)

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests" / "support"))

from known_changes import known_changes  # noqa: E402

# The example is nearly all imports. This adds a second of fitting, as a heavier case.
FOREST = """
from sklearn.ensemble import RandomForestClassifier
RandomForestClassifier(600, random_state=0).fit(X, y)
"""


def why(spec, script, *options):
    words = [PROBE, "why", "--sklearn", spec, "--json", "-", *options, script]
    done = subprocess.run(words, capture_output=True, text=True)
    return json.loads(done.stdout)["results"], done.stderr.count("probe: ")


def print_ranks():
    print_table_head("change", "releases", "kind", "chosen", "rank", "before trying", "reproduced")
    for change in known_changes():
        results, _ = why(change.releases, change.path)
        untried, _ = why(change.releases, change.path, "--experiments", "0")
        effects = [each["effect"] for result in results for each in result["experiments"]]
        print_row(
            f"`{change.cause.partition(' or ')[0]}`",
            change.releases.replace(",", " to "),
            change.kind,
            change.chosen,
            *(str(change.rank_in(each) or "absent") for each in (results, untried)),
            "yes" if "reproduces" in effects else "no",
        )


def print_time(name, script, target):
    plain = warm_times({name: command(sys.executable, script)}, rounds=3)[name]
    why("1.0..latest", script)  # Builds the environments, and writes their bytecode.
    before = children_cpu_seconds()
    seconds, (_, runs) = timed(lambda: why("1.0..latest", script))
    spent = children_cpu_seconds() - before
    print_row(name, f"{plain:.1f}", str(runs), f"{seconds:.1f}", f"{spent:.1f}", target)


def print_times():
    print_table_head("script", "alone", "runs", "`probe why`", "its CPU time", "target")
    example = ROOT / "examples" / "weighted_search.py"
    print_time("`examples/weighted_search.py`", example, "30")
    with tempfile.TemporaryDirectory() as folder:
        heavier = Path(folder, "heavier.py")
        heavier.write_text(example.read_text("utf-8") + FOREST, "utf-8")
        print_time("the same, and a forest of 600 trees", heavier, "")


if __name__ == "__main__":
    print_ranks()
    print_times()
