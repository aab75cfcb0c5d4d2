"""`probe run` in several environments: one table, and whether the result changed between them."""

import argparse
import functools
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from probe.across.controls import Comparison, compare
from probe.across.trials import Trial, run_hidden, run_trial
from probe.across.views.run_json import trial_result
from probe.across.views.run_terminal import print_across
from probe.cli.column_options import require_columns
from probe.cli.reporting import check_destinations, status_of, write_files
from probe.cli.status import Status
from probe.environments.interpreter import Environment
from probe.environments.selection import Choice, run_each
from probe.output.console import make_console
from probe.output.text import say_as_probe
from probe.report.json_results import write_results

_FILE_OPTIONS = ("save", "html", "plot")


def _run_all(
    files: dict[Choice, dict[str, Any]], words: list[str], args: argparse.Namespace
) -> list[Trial]:
    choices = list(files)
    by_label = {choice.label: choice for choice in choices}
    printing = threading.Lock()
    stdout = sys.stderr if args.json == "-" else sys.stdout  # Keeps the JSON readable.

    def run_in(environment: Environment, **streams: Any) -> Trial:
        choice = by_label[environment.label]
        return run_trial(environment, choice, words, save=files[choice]["save"], **streams)

    def in_turn(environment: Environment) -> Trial:
        say_as_probe(f"running in {environment.label}")
        return run_in(environment, stdout=stdout)

    def side_by_side(environment: Environment) -> Trial:
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            trial = run_in(environment, stdin=subprocess.DEVNULL, stdout=output, stderr=errors)
            with printing:  # Held back until now, so that releases do not print over each other.
                say_as_probe(f"ran in {environment.label}")
                for held, stream in ((output, stdout), (errors, sys.stderr)):
                    held.seek(0)
                    shutil.copyfileobj(held, stream.buffer)
                    stream.flush()
        return trial

    work = side_by_side if args.parallel else in_turn
    outcomes = run_each(choices, work, parallel=args.parallel, announce=say_as_probe)
    return [outcome.value or Trial(outcome.choice, error=outcome.error) for outcome in outcomes]


def _run_control(words: list[str], choice: Choice) -> Trial:
    say_as_probe(f"the results differ; running it in {choice.label} as a control")
    return run_hidden(choice, words, say_as_probe, edits={})


def _files_for(choices: Sequence[Choice], args: argparse.Namespace) -> dict[Choice, dict[str, Any]]:
    """The output files of each environment: run.probe becomes run-1.5.2.probe, and so on."""

    def tagged(name: str | None, tag: str) -> str | None:
        return name and str(Path(name).with_name(f"{Path(name).stem}-{tag}{Path(name).suffix}"))

    own = [choice for choice in choices if not choice.release]
    tags = {choice: choice.release or f"python{own.index(choice) + 1}" for choice in choices}
    return {
        choice: {option: tagged(getattr(args, option), tag) for option in _FILE_OPTIONS}
        for choice, tag in tags.items()
    }


def _status(trials: Sequence[Trial], comparison: Comparison, args: argparse.Namespace) -> int:
    if failed := [trial.status for trial in trials if trial.status]:
        return failed[0]
    statuses = [status_of(trial.evidence, args) for trial in trials if trial.evidence]
    if comparison.changes or Status.FOUND in statuses:
        return Status.FOUND
    if any(trial.error for trial in trials):
        return Status.UNUSABLE
    unsure = Status.NO_VERDICT in statuses or any(trial.gap for trial in trials)
    return Status.NO_VERDICT if unsure else Status.FINE


def run_across(choices: Sequence[Choice], words: list[str], args: argparse.Namespace) -> int:
    files = _files_for(choices, args)
    names = (name for by_option in files.values() for name in by_option.values())
    check_destinations([args.json, *names], words[0])

    trials = sorted(_run_all(files, words, args), key=lambda trial: trial.age)
    run_control = None if args.no_controls else functools.partial(_run_control, words)
    comparison = compare(trials, run_control)

    print_across(make_console(stderr=True), trials, comparison, args.ignore)
    for trial in trials:
        if trial.evidence:
            own_args = argparse.Namespace(**files[trial.choice], json=None, ignore=args.ignore)
            write_files(trial.evidence, own_args)
            for name in filter(None, files[trial.choice].values()):
                say_as_probe(f"wrote {name}")
    if args.json:
        write_results(args.json, [trial_result(t, comparison, args.ignore) for t in trials])
    for trial in trials:
        if trial.evidence and not trial.status:
            require_columns(trial.evidence.log, args)
    return _status(trials, comparison, args)
