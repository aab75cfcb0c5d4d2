"""Turns the user's options into environments, and does one piece of work in each."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from probe.environments.interpreter import Environment, default_environment, from_path
from probe.errors import CannotBuildHere, ProbeError

Value = TypeVar("Value")


def _say_nothing(message: str) -> None:
    pass


@dataclass(frozen=True)
class Choice:
    """An environment that was asked for. It may turn out not to exist or not to build."""

    label: str
    release: str | None = None
    extra_packages: tuple[str, ...] = ()
    environment: Environment | None = None
    """Set for the default. With neither this nor a release, the label is a path."""

    def prepare(self, announce: Callable[[str], None] = _say_nothing) -> Environment:
        """The environment, built if need be. `announce` hears of a long build beforehand."""
        if self.release:
            from probe.environments.builds import release_environment

            return release_environment(self.release, self.extra_packages, announce)
        return self.environment or from_path(self.label)


@dataclass(frozen=True)
class Returned(Generic[Value]):
    """What the work returned in one environment, or else why it did not."""

    choice: Choice
    value: Value | None = None
    error: str | None = None
    unbuildable: bool = False
    """The error is only that this computer lacks what the release needs."""


def choose(
    pythons: Sequence[str | os.PathLike[str]] | None = None,
    spec: str | None = None,
    extra_packages: Sequence[str] | None = None,
) -> list[Choice]:
    """The releases of `spec`, oldest first, then `pythons`; or else the default environment."""
    choices = []
    if spec is not None:
        from probe.environments.published import resolve_spec

        extras = tuple(map(_checked_requirement, extra_packages or ()))
        choices = [Choice(version, version, extras) for version in resolve_spec(spec)]
    elif extra_packages:
        raise ProbeError("--with needs --sklearn: probe installs nothing in your environments")
    choices += [Choice(path) for path in dict.fromkeys(os.fspath(p) for p in pythons or ())]
    if not choices:
        default = default_environment()
        choices = [Choice(default.label, environment=default)]
    return choices


def _checked_requirement(text: str) -> str:
    from packaging.requirements import InvalidRequirement, Requirement
    from packaging.utils import canonicalize_name

    try:
        requirement = Requirement(text)
    except InvalidRequirement:
        raise ProbeError(
            f"--with takes one requirement, such as pandas or numpy==1.26.4, not {text!r}"
        ) from None
    if canonicalize_name(requirement.name) in ("scikit-learn", "sklearn"):
        raise ProbeError("choose scikit-learn's release with --sklearn, not --with")
    return str(requirement)


def run_each(
    choices: Sequence[Choice],
    work: Callable[[Environment], Value],
    *,
    parallel: bool,
    on_done: Callable[[Returned[Value]], None] | None = None,
    announce: Callable[[str], None] = _say_nothing,
) -> list[Returned[Value]]:
    """Call `work(environment)` for every choice. Outcomes are in the order of `choices`.

    Work that is not parallel, or has one choice, is done in the calling thread.
    """

    def attempt(choice: Choice) -> Returned[Value]:
        try:
            outcome = Returned(choice, value=work(choice.prepare(announce)))
        except (ProbeError, OSError) as error:
            outcome = Returned(
                choice, error=str(error), unbuildable=isinstance(error, CannotBuildHere)
            )
        except Exception as error:  # A strange environment can answer with anything.
            outcome = Returned(choice, error=f"{type(error).__name__}: {error}")
        if on_done:
            on_done(outcome)
        return outcome

    if parallel and len(choices) > 1:
        return _in_threads(attempt, choices)
    return [attempt(choice) for choice in choices]


def _in_threads(attempt: Callable[[Choice], Value], choices: Sequence[Choice]) -> list[Value]:
    import contextvars
    import signal
    from concurrent.futures import ThreadPoolExecutor, wait

    from probe.environments.processes import POLL_SECONDS
    from probe.environments.signals import signals_held, stop_if_signalled

    # More threads than cores, so that one release downloads while others compute.
    workers = min((os.cpu_count() or 1) + 2, 16)
    with signals_held() as signals, ThreadPoolExecutor(workers) as pool:
        futures = [pool.submit(contextvars.copy_context().run, attempt, c) for c in choices]
        # In short waits, since Windows delivers no Ctrl-C to a thread that waits for a lock.
        while wait(futures, POLL_SECONDS).not_done and not signals:
            if any(future.done() and future.exception() for future in futures):
                signals.append(signal.SIGINT)  # One program was interrupted: stop the others.
        pool.shutdown(cancel_futures=True)
        stop_if_signalled()
        return [future.result() for future in futures]
