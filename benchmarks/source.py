"""Times `probe source` beside jedi and inspect, and `probe history` and `probe trace` alone.

    python benchmarks/source.py [--runs N] [--no-history]

Needs hyperfine and the `bench` extra. Every figure is the median for a whole process. All sides
share one fresh bytecode cache, and jedi's own cache is warm. The first `probe history` downloads
every release, and is not timed.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

PROBE = str(Path(sysconfig.get_path("scripts"), "probe"))
LOOKUPS = [
    ("sklearn.model_selection", "GridSearchCV._run_search"),
    ("sklearn.model_selection", "GridSearchCV.fit"),
    ("sklearn.model_selection", "KFold.split"),
    ("sklearn.ensemble", "RandomForestClassifier.predict_proba"),
    ("sklearn.linear_model", "LogisticRegressionCV.fit"),
]
BARE_NAMES = ["evaluate_candidates", "_fit_and_score", "GridSearchCV", "split"]
HISTORIES = ["BaseSearchCV._run_search", "BaseSearchCV.fit", "BaseSearchCV", "check_array"]

WITH_INSPECT = "import inspect, {module} as m; print(inspect.getsource(m.{name}))"
WITH_JEDI = """
import jedi
script = jedi.Script("import {module} as m\\nm.{name}", environment=jedi.InterpreterEnvironment())
found = script.goto(follow_imports=True)[0]
first, last = found.get_definition_start_position()[0], found.get_definition_end_position()[0]
print("".join(open(found.module_path).readlines()[first - 1 : last]))
"""


def median_seconds(command: list[str], runs: int, *, may_fail: bool = False, **env: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        export = Path(folder, "times.json")
        options = ["--shell=none", "--warmup=1", f"--runs={runs}", f"--export-json={export}"]
        subprocess.run(
            ["hyperfine", *options, *["--ignore-failure"] * may_fail, shlex.join(command)],
            env=os.environ | env,
            check=True,
            capture_output=True,
        )
        return float(json.loads(export.read_text())["results"][0]["median"])


def print_table(headings: list[str], rows: list[list[str]]) -> None:
    for row in (headings, ["---"] * len(headings), *rows):
        print(f"| {' | '.join(row)} |")
    print(flush=True)


def against(value: float, limit: float, unit: str = "") -> str:
    return f"{value:.2f}{unit}" + ("" if value <= limit else " (missed)")


def compare_lookup(module: str, name: str, runs: int) -> list[str]:
    command = [PROBE, "source", f"{module}.{name}"]
    piped, coloured = median_seconds(command, runs), median_seconds(command, runs, FORCE_COLOR="1")
    jedi, inspect = (
        median_seconds([sys.executable, "-c", code.format(module=module, name=name)], runs)
        for code in (WITH_JEDI, WITH_INSPECT)
    )
    times = [f"{seconds:.3f} s" for seconds in (piped, coloured, jedi, inspect)]
    return [name, *times, against(coloured / jedi, 0.5), against(coloured / inspect, 0.2)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--no-history", action="store_true", help="download nothing")
    args = parser.parse_args()

    print_table(
        ["lookup", "piped", "coloured", "jedi", "inspect", "/ jedi (0.5)", "/ inspect (0.2)"],
        [compare_lookup(module, name, args.runs) for module, name in LOOKUPS],
    )
    # There is no index, so a first lookup does the same work as any other.
    limits = [(["source", name], 0.5) for name in BARE_NAMES]
    limits += [(["history", name], 2.0) for name in HISTORIES if not args.no_history]
    rows = []
    for words, limit in limits:
        ambiguous = words == ["source", "split"]
        seconds = median_seconds([PROBE, *words], args.runs, may_fail=ambiguous, FORCE_COLOR="1")
        rows.append([f"probe {' '.join(words)}", against(seconds, limit, " s"), f"{limit} s"])
    rows.append(["probe trace", f"{median_seconds([PROBE, 'trace'], args.runs):.2f} s", ""])
    print_table(["command", "time", "target"], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as bytecode:
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = bytecode
        main()
