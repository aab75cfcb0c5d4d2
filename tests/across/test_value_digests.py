import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import Ridge

from probe.remote.value_digests import Digests, same

NUMBERS = np.random.RandomState(0).normal(size=(100, 20))


def digests(value, key=b"key", settings=False):
    found = Digests(key, settings=settings)
    found.add("value", value)
    return found


def alike(first, second, **options):
    ours, theirs = digests(first, **options), digests(second, **options)
    return ours.keys() == theirs.keys() and all(same(ours[p], theirs[p]) for p in ours)


def test_rounding_never_changes_a_digest_and_one_element_does():
    rng = np.random.RandomState(1)
    for _ in range(200):
        numbers = rng.normal(size=500)
        assert alike(numbers, numbers * (1 + 1e-9))
        assert not alike(numbers, np.append(numbers[:-1], numbers[-1] + 0.5))


@pytest.mark.parametrize(
    ("first", "second", "equal"),
    [
        (np.arange(9), np.arange(9.0).reshape(3, 3), True),
        (np.arange(9), np.arange(9)[::-1], False),
        (NUMBERS, -NUMBERS, False),
        (np.array([np.nan, np.inf]), np.array([np.nan, np.inf]), True),
        (np.array([np.nan, 1]), np.array([0, 1]), False),
        (sparse.csr_matrix(NUMBERS), sparse.csc_matrix(NUMBERS), True),
        (sparse.csr_matrix(NUMBERS), sparse.csr_matrix(NUMBERS * 2), False),
        (np.random.RandomState(0), np.random.RandomState(0), True),
        (np.random.RandomState(0), np.random.RandomState(1), False),
        ({"score": 0.5, "fit_time": 1.0}, {"score": 0.5, "fit_time": 2.0}, True),
        ({"score": 0.5}, {"score": 0.6}, False),
    ],
)
def test_what_counts_as_equal(first, second, equal):
    assert alike(first, second) == equal


def test_a_models_settings_count_only_where_they_are_asked_for():
    assert alike(Ridge(alpha=1), Ridge(alpha=2))
    assert not alike(Ridge(alpha=1), Ridge(alpha=2), settings=True)
    assert not alike(*(Ridge(alpha=alpha).fit(NUMBERS, NUMBERS[:, 0]) for alpha in (1, 2)))


def test_digests_hold_no_value_and_cannot_be_tried_without_the_key():
    value = {"Ann Lee": 52000.0, "town": "Leeds"}
    assert not any(word in repr(digests(value)) for word in ("Ann", "52000", "Leeds"))
    assert digests(value).keys() & digests(value, key=b"other").keys() == {"value"}
    assert not same(digests(52000.0)["value"], digests(52000.0, key=b"other")["value"])
