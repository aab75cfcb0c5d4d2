"""Makes an optuna study one search, and each of its trials one candidate."""

import sys
import weakref
from types import ModuleType
from typing import Any, Callable, Dict, Optional, Set

from ..disclosure import note_draw
from ..log import Step, new_id
from ..patches import Patches
from ..scope import Context
from ..tags import tag
from ..wrapping import HookedCall


class _Studies:
    """A study that is resumed, or loaded again from its storage, is still the same step."""

    def __init__(self) -> None:
        self.steps: Dict[str, Step] = {}
        self.asked: Dict[str, Set[int]] = {}
        self.in_memory: Any = weakref.WeakKeyDictionary()


def _step_of(call: HookedCall) -> Step:
    study, studies = call.args[0], call.scope.shared[_Studies]
    storage = getattr(study._storage, "_backend", study._storage)
    if type(storage).__name__ == "InMemoryStorage":
        home = studies.in_memory.setdefault(storage, new_id())
    else:
        home = getattr(storage, "url", "")
    key = "study-" + tag((study.study_name, home))
    if key not in studies.steps:
        whereabouts = call.scope.whereabouts(call.frame)
        step = Step(id=key, name="Study", role="search", completed_trials=[], **whereabouts)
        step.problem, studies.asked[key] = None, set()
        studies.steps[key] = step
    call.scope.add(studies.steps[key])
    return studies.steps[key]  # type: ignore[no-any-return]


def _inside(call: HookedCall, step: Step, **fields: Any) -> Context:
    whereabouts = {**call.scope.whereabouts(call.frame), "parent": step.id, "trial": None}
    return Context(**{**whereabouts, "checked_cv": call.context.checked_cv, **fields})


def _on_optimize(call: HookedCall) -> Callable[[], None]:
    step = _step_of(call)
    call.scope.context = _inside(call, step, base_frame=id(call.frame))

    def end() -> None:
        asked = call.scope.shared[_Studies].asked[step.id]
        trials = call.args[0].get_trials(deepcopy=False)
        done = (t.number for t in trials if t.number in asked and t.state.name == "COMPLETE")
        step.completed_trials = list(done)
        step.problem = None if call.error is None else "it did not finish"

    return end


def _on_ask(call: HookedCall) -> Callable[[], None]:
    step, scope = _step_of(call), call.scope

    def end() -> None:
        if call.error is not None:
            return
        scope.shared[_Studies].asked[step.id].add(call.result.number)
        if scope.context.parent != step.id:  # The program asks and tells by itself.
            outer = scope.context
            scope.context = _inside(call, step, in_open_trial=True, before_trial=outer)
            scope.context.base_frame = outer.base_frame
        scope.context.trial = call.result.number

    return end


def _on_tell(call: HookedCall) -> Optional[Callable[[], None]]:
    scope = call.scope
    if not scope.context.in_open_trial:
        return None
    step = _step_of(call)

    def end() -> None:
        scope.context = vars(scope.context)["before_trial"]
        if call.error is None and call.result.state.name == "COMPLETE":
            step.completed_trials = [*(step.completed_trials or ()), call.result.number]

    return end


def _on_suggest(call: HookedCall) -> Callable[[], None]:
    return lambda: note_draw(call.result, call.argument(2, "distribution"))


def place(patches: Patches, module: ModuleType) -> None:
    for name, observer in (("optimize", _on_optimize), ("ask", _on_ask), ("tell", _on_tell)):
        patches.method(module.Study, name, observer)
    patches.method(sys.modules["optuna.trial"].Trial, "_suggest", _on_suggest)
