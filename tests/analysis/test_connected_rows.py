import numpy as np

from probe.analysis.rows import connected


def test_sets_are_joined_through_rows_that_later_sets_no_longer_hold():
    sets = [[0, 1], [5, 6], [9], [1, 2], [], [6, 700], [0, 5], [8]]
    found = connected(np.array(ids, dtype=np.int64) for ids in sets)
    assert found == [[2], [4], [0, 3, 1, 5, 6], [7]]
