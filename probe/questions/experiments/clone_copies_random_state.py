"""Does `clone` copy a `RandomState`, rather than share it?

keywords: random_state instance generator rng seed deepcopy shared cloned estimator same numbers
source:
    sklearn.base._clone_parametrized: copy.deepcopy(estimator)
    sklearn.base.clone: copy.deepcopy(estimator)

[yes]
answer: `clone` gives the new estimator its own copy of the `RandomState`. The two then draw the
    same numbers, and neither advances the other's generator.
why: `clone` makes a deep copy of each parameter that is not itself an estimator.
unless: Estimators that you construct with one `RandomState` do share it, and `random_state=None`
    means NumPy's global generator, which every clone shares.
advice: Expect each clone to start from the same random numbers. Give them different integers if
    they should differ.
"""

# mypy: allow-untyped-defs, allow-untyped-calls, disable-error-code="var-annotated, misc"
import numpy as np
from sklearn.base import clone
from sklearn.tree import DecisionTreeClassifier


def experiment(duplicate=clone):
    original = DecisionTreeClassifier(random_state=np.random.RandomState(0))
    twin = duplicate(original)
    # From a shared generator, the second draw would go on where the first one stopped.
    first = original.random_state.randint(100, size=4).tolist()
    second = twin.random_state.randint(100, size=4).tolist()
    print("the original draws", first, "and then its clone draws", second)
    return first == second


def control_yes():
    """a deep copy of the estimator"""
    import copy

    return experiment(copy.deepcopy)


def control_no():
    """a second estimator that is constructed with the same RandomState"""
    return experiment(lambda model: DecisionTreeClassifier(random_state=model.random_state))
