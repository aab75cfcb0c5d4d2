"""Works out how a model's rows were made by the kept steps, and makes them again."""

import copy
from typing import Any, Dict, Iterable, List, NamedTuple, Optional, Set, Tuple

import numpy as np

from ..log import Array, Step
from .keeping import Data, Fitting, Output
from .tables import (
    CannotReplay,
    RowIds,
    first_places,
    shaped_like,
    shared_columns,
    take,
    width_of,
    with_replaced,
)


def can_be_refitted(step: Step) -> bool:
    """Only an estimator can be fitted again. What the program did by hand stays as it is."""
    is_by_hand = step.role in ("statistic", "choice") or step.is_reused
    return step.learns != "nothing" and not is_by_hand


class MadeColumns(NamedTuple):
    """The columns of a recipe that one step made."""

    output: Output
    rows: Array  # In that output.
    pairs: Dict[int, int]
    given: "Recipe"  # What the step made them of.


class Recipe(NamedTuple):
    data: Data
    rows: Array
    content: Any  # Those rows, as the program had them.
    parts: List[MadeColumns]

    @property
    def is_one_output(self) -> bool:
        if len(self.parts) != 1:
            return False
        pairs, widths = self.parts[0].pairs, (self.content, self.parts[0].output.made.content)
        return list(pairs) == list(pairs.values()) and {*map(width_of, widths)} == {len(pairs)}

    @property
    def sampler(self) -> Optional[MadeColumns]:
        return next((part for part in self.parts if part.output.method == "fit_resample"), None)

    def step_ids(self) -> Set[str]:
        below = (part.given.step_ids() for part in self.parts)
        return {part.output.fitting.step.id for part in self.parts}.union(*below)


class Sides(NamedTuple):
    train: Any
    test: Any
    y_train: Any
    y_test: Any


def new_estimator(fitting: Fitting, random_state: Any = None) -> Any:
    """A copy as it was before its fit, which will also draw the same random numbers."""
    if fitting.problem:
        raise CannotReplay(fitting.problem)
    np.random.set_state(random_state or fitting.random_state)
    return copy.deepcopy(fitting.estimator)


def _with_labels(data: Any, y: Any) -> Tuple[Any, ...]:
    return (data,) if y is None else (data, y)


class Recipes:
    def __init__(self, outputs: List[Output], steps: Dict[str, Step], ids: RowIds) -> None:
        self._outputs, self._steps, self._ids = outputs, steps, ids
        self._repeated: Dict[int, Any] = {}

    def of(self, data: Data, rows: Array, before: Optional[int] = None) -> Recipe:
        """Only the first `before` outputs can have gone into it."""
        content, parts = take(data.content, rows), []
        explained: Set[int] = set()
        for place in reversed(range(len(self._outputs) if before is None else before)):
            output = self._outputs[place]
            if output.fitting.step.id not in data.table.made_by:
                continue
            if not self._any_learned(output.made.table.made_by):
                continue  # What was made before any step learned anything can be used as it is.
            positions = self._ids.find(data.table, rows, output.made.table)
            if positions.min() < 0:
                continue
            pairs = shared_columns(content, take(output.made.content, positions))
            pairs = {ours: theirs for ours, theirs in pairs.items() if ours not in explained}
            if pairs:
                explained.update(pairs)
                given = self.of(output.given, self._rows_given(output, positions), place)
                parts.append(MadeColumns(output, positions, pairs, given))
            if len(explained) == width_of(content):
                break
        return Recipe(data, rows, content, parts)

    def _any_learned(self, step_ids: Iterable[str]) -> bool:
        steps = map(self._steps.get, step_ids)
        return any(step and can_be_refitted(step) for step in steps)

    def _rows_given(self, output: Output, positions: Array) -> Array:
        """For a sampler, the real rows that belong on the same side as these rows of its output."""
        if output.method != "fit_resample":
            return positions
        stand_ins = first_places(self._ids.of(output.given.table), self._ids.of(output.made.table))
        kept, dropped = stand_ins[stand_ins >= 0], stand_ins < 0
        if not len(kept):
            raise CannotReplay("the sampler kept none of the real rows, so they have no folds")
        # A row that the sampler dropped is in no fold, so it joins the fold of one that was kept.
        stand_ins[dropped] = np.resize(np.random.RandomState(0).permutation(kept), dropped.sum())
        is_here = np.zeros(output.made.table.rows, dtype=bool)
        is_here[positions] = True
        rows = np.flatnonzero(is_here[stand_ins])
        if not len(rows):
            raise CannotReplay("one side of a split holds made-up rows only")
        return rows

    def with_leak(self, recipe: Recipe) -> Any:
        """The rows as the program made them, from steps that are fitted again as it fitted them."""
        outputs = []
        for part in recipe.parts:
            self.with_leak(part.given)  # The steps before it must be repeatable, too.
            output = take(self._repeat(part.output), part.rows)
            outputs.append(output)
        return _put_together(recipe, outputs)

    def _repeat(self, output: Output) -> Any:
        if id(output) not in self._repeated:
            fitting, estimator = output.fitting, new_estimator(output.fitting)
            given = _with_labels(copy.deepcopy(fitting.data.content), fitting.y)
            if output.method == "transform":
                estimator.fit(*given)
                made = estimator.transform(copy.deepcopy(output.given.content))
            else:
                made = getattr(estimator, output.method)(*given)
            self._repeated[id(output)] = made[0] if type(made) is tuple else made
        return self._repeated[id(output)]

    def without_leak(self, train: Recipe, test: Recipe, y_train: Any, y_test: Any) -> Sides:
        """As a pipeline would make them: each step is fitted on the training rows alone."""
        if train.sampler or test.sampler:
            return self._resampled(train, test, y_train, y_test)
        if len(train.parts) != len(test.parts):
            raise CannotReplay(
                "the training rows and the test rows were prepared in different ways"
            )
        if not train.parts:
            return Sides(train.content, test.content, y_train, y_test)
        made = []
        in_order = (sorted(each.parts, key=lambda part: min(part.pairs)) for each in (train, test))
        ours, theirs = in_order
        for part, other in zip(ours, theirs):
            if part.output.fitting.step.name != other.output.fitting.step.name:
                raise CannotReplay("the training rows and the test rows went through other steps")
            made.append(
                self._transformed(part, self.without_leak(part.given, other.given, y_train, y_test))
            )
        return Sides(
            _put_together(train._replace(parts=ours), [each.train for each in made]),
            _put_together(test._replace(parts=theirs), [each.test for each in made]),
            *made[0][2:],
        )

    def _transformed(self, part: MadeColumns, given: Sides) -> Sides:
        fitting = part.output.fitting
        estimator = new_estimator(fitting)
        if not hasattr(estimator, "transform"):
            raise CannotReplay(f"a {fitting.step.name} cannot transform rows that it has not seen")
        if fitting.step.learns == "nothing":
            # A list of categories is no leak, and one from the training rows may lack some.
            try:
                estimator.fit(*_with_labels(fitting.data.content, fitting.y))
                train, test = map(estimator.transform, copy.deepcopy(given[:2]))
                return given._replace(train=train, test=test)
            except ValueError:  # It now gets other columns.
                estimator = new_estimator(fitting)
        arguments = _with_labels(given.train, self._labels_for(part, given))
        if hasattr(estimator, "fit_transform"):
            train = estimator.fit_transform(*arguments)
        else:
            estimator.fit(*arguments)
            train = estimator.transform(given.train)
        return given._replace(train=train, test=estimator.transform(given.test))

    def _labels_for(self, part: MadeColumns, given: Sides) -> Any:
        """A step may have had other labels than the model, such as the target before binning."""
        fitting = part.output.fitting
        if fitting.y is None:
            return None
        rows = self._ids.find(part.given.data.table, part.given.rows, fitting.data.table)
        if rows.min() < 0 or _has_sampler(part.given):
            return given.y_train
        return take(fitting.y, rows)

    def _resampled(self, train: Recipe, test: Recipe, y_train: Any, y_test: Any) -> Sides:
        sides = []
        for recipe, y in ((train, y_train), (test, y_test)):
            part = recipe.sampler
            if part is None:
                sides.append((recipe, y))
                continue
            same_labels = np.array_equal(np.ravel(y), np.ravel(take(part.output.y, part.rows)))
            if not recipe.is_one_output or not same_labels:
                raise CannotReplay("the program changed the sampler's columns or labels afterwards")
            sides.append((part.given, take(part.output.fitting.y, part.given.rows)))
        (real_train, y_train), (real_test, y_test) = sides
        given = self.without_leak(real_train, real_test, y_train, y_test)
        if train.sampler is None:
            return given
        sampler = new_estimator(train.sampler.output.fitting)
        content, y = sampler.fit_resample(given.train, given.y_train)
        test_content = shaped_like(test.content, given.test)
        return Sides(shaped_like(train.content, content), test_content, y, given.y_test)


def _has_sampler(recipe: Recipe) -> bool:
    return bool(recipe.sampler) or any(_has_sampler(part.given) for part in recipe.parts)


def _put_together(recipe: Recipe, outputs: List[Any]) -> Any:
    if not outputs:
        return recipe.content
    if recipe.is_one_output:
        return shaped_like(recipe.content, outputs[0])
    if any(np.shape(output)[0] != len(recipe.rows) for output in outputs):
        raise CannotReplay("the program added or moved columns after a sampler")
    replacements = [
        (part.pairs, width_of(part.output.made.content), output)
        for part, output in zip(recipe.parts, outputs)
    ]
    return with_replaced(recipe.content, replacements)
