"""Where an attribute is set."""

import pytest

from probe.source.attributes import find_attribute

MODELS = '''
    class Base:
        def fit(self):
            """Sets self.score_ = 0 in prose."""
            self.score_, other = 1, self.only_read_
            def later():
                self.score_ += 1

    class Child(Base):
        def fit(self):
            setattr(self, "score_", 2)
            self.table_[self.only_read_] = 3

    class Other:
        @property
        def score_(self):
            return 4
'''


@pytest.mark.parametrize(
    ("symbol", "setters"),
    [
        ("score_", {"Base.fit": 2, "Child.fit": 1, "Other.score_": 1}),
        ("Child.score_", {"Child.fit": 1, "Base.fit": 2}),
        ("Base.score_", {"Base.fit": 2}),
        ("Other.score_", None),
        ("only_read_", None),
        ("table_", None),
    ],
)
def test_only_statements_that_set_it_are_found(package, symbol, setters):
    found = find_attribute(package({"models.py": MODELS}), symbol)
    assert (found and {s.function.qualname: len(s.statements) for s in found.setters}) == setters


def test_the_command_finds_best_score(probe):
    status, output, _ = probe("source", "best_score_")
    assert status == 0 and "BaseSearchCV.fit" in output and "self.best_score_ = results[" in output
    assert "Ridge" in output and "Ridge" not in probe("source", "GridSearchCV.best_score_")[1]


def test_an_attribute_that_many_set_is_only_listed(probe):
    status, output, _ = probe("source", "coef_")
    assert status == 0 and "LinearRegression.fit" in output and "self.coef_" not in output


def test_an_attribute_that_nothing_sets_is_a_miss(probe):
    status, _, errors = probe("source", "GridSearchCV.worst_score_")
    assert status == 2 and "no definition named worst_score_" in errors
