"""A small table in the manner of a competition's, and a way to run a few lines on it."""

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_val_score, train_test_split
from sklearn.preprocessing import LabelEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

import probe


def passengers(rows=160, seed=0):
    random = np.random.RandomState(seed)
    table = pd.DataFrame(
        {
            "age": random.randint(1, 70, rows) + random.choice([0, 0.5], rows),
            "fare": random.lognormal(3, 1, rows).round(2),
            "deck": random.randint(1, 4, rows),
            "port": random.choice(["S", "C", "Q"], rows, p=[0.6, 0.25, 0.15]),
            "town": random.choice(["town " + letter for letter in "abcdefghijkl"], rows),
            "lived": random.randint(0, 2, rows),
        }
    )
    table["age"] = table["age"].mask(random.rand(rows) < 0.2)
    table["port"] = table["port"].mask(random.rand(rows) < 0.1)
    return table


def features(table):
    return table.drop(columns="lived").select_dtypes(["number", "bool"]).astype(float).fillna(-1)


def score(train, test):
    model = DecisionTreeClassifier(max_depth=2, random_state=0).fit(features(train), train["lived"])
    return model.score(features(test), test["lived"])


def split(table):
    return [part.copy() for part in train_test_split(table, random_state=0)]


def holdout(table):
    table = table.loc[:, ~table.columns.duplicated()]
    X, y = features(table).values, table["lived"].values
    train, test, y_train, y_test = train_test_split(X, y, random_state=0)
    return DecisionTreeClassifier(max_depth=2).fit(train, y_train).score(test, y_test)


_NAMES = (features, score, split, holdout, passengers, KFold, cross_val_score, train_test_split)
_ESTIMATORS = (Ridge, LabelEncoder, StandardScaler, DecisionTreeClassifier)


def recorded(program, **variables):
    """Run `program` with the table as `df`."""
    names = {each.__name__: each for each in (*_NAMES, *_ESTIMATORS)}
    names = {**names, "np": np, "pd": pd, "df": passengers(), **variables}
    with probe.record() as recording:
        exec(compile(program, "program.py", "exec"), names)
    assert recording.runs, "no model was scored"
    assert not recording.log.gaps, [gap.name for gap in recording.log.gaps]
    return recording


def leaks_in(program, **variables):
    """The code and the line of each leak."""
    findings = recorded(program, **variables).findings
    leaks = [each for each in findings if each.code.startswith("fitted-on")]
    return sorted((each.code, int(each.location.rpartition(":")[2])) for each in leaks)
