"""`probe source` beside jedi and inspect, and `probe history` and `probe trace` alone.

Output is coloured, as in a terminal. An untimed first round warms jedi's cache and downloads the
releases for `history`.
"""

import os
import sys

from timing import PROBE, command, print_row, print_table_head, warm_times

LOOKUPS = [
    ("sklearn.model_selection", "GridSearchCV._run_search"),
    ("sklearn.model_selection", "GridSearchCV.fit"),
    ("sklearn.model_selection", "KFold.split"),
    ("sklearn.ensemble", "RandomForestClassifier.predict_proba"),
    ("sklearn.linear_model", "LogisticRegressionCV.fit"),
]
# There is no index, so a first lookup does the same work as any other.
TARGETS = {
    "source evaluate_candidates": "0.5",
    "source _fit_and_score": "0.5",
    "source best_score_": "0.5",
    "source coef_": "",
    "history BaseSearchCV._run_search": "2",
    "history BaseSearchCV": "2",
    "history check_array": "2",
    "trace": "",
    "envs": "",
    "--help": "",
}

WITH_INSPECT = "import inspect, {module} as m; print(inspect.getsource(m.{name}))"
WITH_JEDI = """
import jedi
script = jedi.Script("import {module} as m\\nm.{name}", environment=jedi.InterpreterEnvironment())
found = script.goto(follow_imports=True)[0]
first, last = found.get_definition_start_position()[0], found.get_definition_end_position()[0]
print("".join(open(found.module_path).readlines()[first - 1 : last]))
"""


def main():
    os.environ["FORCE_COLOR"] = "1"
    print_table_head("lookup", "`probe source`", "jedi", "`inspect`", "/ jedi", "/ `inspect`")
    for module, name in LOOKUPS:
        rivals = {"probe": command(PROBE, "source", f"{module}.{name}")}
        for code in (WITH_JEDI, WITH_INSPECT):
            rivals[code] = command(sys.executable, "-c", code.format(module=module, name=name))
        ours, *theirs = warm_times(rivals, rounds=5).values()
        seconds = (f"{time:.3f}" for time in (ours, *theirs))
        print_row(f"`{name}`", *seconds, *(f"{ours / time:.2f}" for time in theirs))
    print_table_head("command", "seconds", "target")
    times = warm_times({words: command(PROBE, *words.split()) for words in TARGETS}, rounds=3)
    for words, target in TARGETS.items():
        print_row(f"`probe {words}`", f"{times[words]:.2f}", target)


if __name__ == "__main__":
    main()
