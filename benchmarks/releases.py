"""Times `probe --sklearn SPEC` beside tox, with new environments and with ready ones.

    python benchmarks/releases.py [--sklearn SPEC] [--rounds N]

Needs the `bench` extra. tox gets the Pythons and exact package versions that probe chose, and runs
the same experiment without the recorder. An untimed first round warms both download caches.
Both sides may write bytecode. Each figure is the best wall time of a whole process.
Current tox makes no environments before Python 3.10, so choose releases from 1.7 on.
"""

import argparse
import os
import shutil
import subprocess
import sysconfig
import tempfile
from importlib.metadata import distributions
from pathlib import Path

from timing import best_times, print_row, print_table_head

from probe.environments.selection import choose
from probe.questions import experiments

SCRIPTS = Path(sysconfig.get_path("scripts"))
EXPERIMENT = Path(experiments.__file__).with_name("same_splits.py")


def tox_settings(spec):
    sections = {}
    for number, choice in enumerate(choose(spec=spec)):
        environment = choice.prepare()
        installed = distributions(path=[str(path) for path in environment.search_paths()])
        pins = "".join(f"\n    {package.name}=={package.version}" for package in installed)
        sections[f"release{number}"] = f"base_python = {environment.python.resolve()}\ndeps ={pins}"
    return (
        f"[tox]\nenv_list = {', '.join(sections)}\n"
        "[testenv]\npackage = skip\n"
        "set_env = OPENBLAS_NUM_THREADS=1\n"  # As probe does: idle BLAS threads would slow tox.
        "commands = python -c 'import same_splits; assert same_splits.experiment()'\n"
    ) + "".join(f"[testenv:{name}]\n{settings}\n" for name, settings in sections.items())


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sklearn", default="1.7,1.8,1.9,1.10", metavar="SPEC")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        os.environ["SPLIT_PROBE_CACHE"] = str(folder / "cache")
        shutil.copy(EXPERIMENT, folder)
        (folder / "tox.ini").write_text(tox_settings(args.sklearn))

        def command(program, *words, new=False):
            def run():
                # Fresh folders rather than emptied ones, so that no deleting is timed.
                place = Path(tempfile.mkdtemp(dir=folder)) if new else folder
                variables = {"SPLIT_PROBE_CACHE": place / "cache", "TOX_WORK_DIR": place / "tox"}
                subprocess.run(
                    [SCRIPTS / program, *words],
                    env=os.environ | {name: str(path) for name, path in variables.items()},
                    cwd=folder,
                    check=True,
                    stdout=subprocess.DEVNULL,
                )

            return run

        rivals = {
            "probe": ("probe", "--sklearn", args.sklearn),
            "tox": ("tox", "run"),
            "tox -p": ("tox", "run-parallel", "--parallel-no-spinner"),
        }
        for words in rivals.values():
            command(*words)()
        print(f"scikit-learn {args.sklearn} on {os.cpu_count()} cores")
        print_table_head("Environments", *rivals, "tox / probe", "tox -p / probe")
        for state, rounds in (("new", args.rounds), ("ready", 3 * args.rounds)):
            works = {name: command(*words, new=state == "new") for name, words in rivals.items()}
            ours, *theirs = best_times(works, rounds=rounds).values()
            seconds = (f"{time:.2f} s" for time in (ours, *theirs))
            print_row(state, *seconds, *(f"{time / ours:.2f}" for time in theirs))


if __name__ == "__main__":
    main()
