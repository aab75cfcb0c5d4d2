"""A Hypothesis strategy for whole programs whose true rows are known by construction.

A program is text, so that everything in it can be renamed. It keeps the true row numbers beside
the data, in plain arrays that the recorder has no way to connect with the features.
"""

from dataclasses import dataclass
from textwrap import indent

import numpy as np
import pandas as pd
import polars as pl
from hypothesis import strategies as st
from scipy import sparse

ROWS = 72
CONTAINERS = ("array", "frame", "arrow", "polars", "sparse", "text")
VALUES = ("floats", "rounded", "with twins")


def make_data(container, values, seed):
    random = np.random.RandomState(seed)
    X = random.normal(size=(ROWS, 6))
    if values == "rounded":  # As in iris: no column tells the rows apart, and together they do.
        X = X.round(1)
    y = (X[:, 0] + random.normal(size=ROWS) > 0).astype(int)
    if values == "with twins":
        X[[5, 40]], y[[5, 40]] = X[[50, 41]], y[[50, 41]]
    frame = pd.DataFrame(X, columns=list("abcdef"))
    makers = {
        "array": lambda: X,
        "frame": lambda: frame,
        "arrow": lambda: frame.convert_dtypes(),
        "polars": lambda: pl.DataFrame(X, schema=list("abcdef"), orient="row"),
        "sparse": lambda: sparse.csr_matrix(X),
        "text": lambda: [" ".join(f"w{abs(round(10 * v))}" for v in row) for row in X],
    }
    return makers[container](), y


def take(X, rows):
    if isinstance(X, list):
        return [X[row] for row in rows]
    return X.iloc[rows] if hasattr(X, "iloc") else X[rows]


# What people do between calls, by the container that it needs and the one that it gives. A line
# that changes the rows says so with `kept`, the positions of those that are left.
PANDAS = [
    ("X = X.drop(columns=X.columns[-1])", "frame"),
    ("X = X[list(X.columns[::-1])]", "frame"),
    ("X = X.assign(ratio=X.iloc[:, 0] * X.iloc[:, 1])", "frame"),
    ("X = X.astype('float32')", "frame"),
    ("X = X.reset_index(drop=True)", "frame"),
    (
        "X = pd.get_dummies(X.assign(k=np.where(X.iloc[:, 0] > 0, 'a', 'b')), str(list(X)))",
        "frame",
    ),
    ("X = X.copy(); X.iloc[:, 0] *= 2", "frame"),
    ("kept = np.argsort(X.iloc[:, 1].to_numpy(float), kind='stable'); X = X.iloc[kept]", "frame"),
    ("kept = np.r_[20 : len(X), :20]; X = pd.concat([X.iloc[20:], X.iloc[:20]])", "frame"),
    (
        "kept = np.arange(3, len(X)); X = X.astype(float); X.iloc[:3, 0] = None; X = X.dropna()",
        "frame",
    ),
    ("X = X.to_numpy(float)", "array"),
]
STEPS = {
    "frame": PANDAS,
    "arrow": PANDAS,
    "array": [
        ("X = X[:, :-1]", "array"),
        ("X = X[:, ::-1]", "array"),
        ("X = np.c_[np.abs(X[:, 0]), X]", "array"),
        ("X = X.astype(np.float32)", "array"),
        ("X = X * 3 + 1", "array"),
        ("X = Normalizer().fit_transform(X)", "array"),
        (
            "X = X.copy(); kept = np.random.RandomState(0).permutation(len(X)); X[:] = X[kept]",
            "array",
        ),
        ("X = pd.DataFrame(X).add_prefix('c')", "frame"),
        ("X = sparse.csr_matrix(X)", "sparse"),
    ],
    "polars": [
        ("X = X.drop(X.columns[-1])", "polars"),
        ("X = X.with_columns(twice=pl.col(X.columns[0]) * 2)", "polars"),
        ("X = X.cast(pl.Float32)", "polars"),
        ("kept = np.arange(len(X))[::-1]; X = X.reverse()", "polars"),
        ("X = X.to_numpy()", "array"),
    ],
    "sparse": [
        ("X = X[:, 1:]", "sparse"),
        ("X = sparse.hstack([X, abs(X[:, :1])]).tocsr()", "sparse"),
        ("X = X.toarray()", "array"),
    ],
    "text": [
        ("X = list(X)", "text"),
        ("X = HashingVectorizer(n_features=64).fit_transform(X)", "sparse"),
    ],
}

# Each sets `folds`, pairs of positions, from `n` rows and a `seed`.
_BY_HAND = """
for train, test in folds:
    model = make_model(setting).fit(take(X, train), y[train])
    {scoring}
"""
_SCORINGS = (
    "model.score(take(X, test), y[test])",
    "accuracy_score(y[test], model.predict(take(X, test)))",
    "get_scorer('accuracy')(model, take(X, test), y[test])",
)
_KFOLD = "folds = list(KFold(3, shuffle=True, random_state=seed).split(np.arange(n)))"
SPLITS = {
    "cross_val_score": _KFOLD + "\ncross_val_score(make_model(setting), X, y, cv=folds)",
    "cross_val_predict": _KFOLD
    + "\naccuracy_score(y, cross_val_predict(make_model(setting), X, y, cv=folds))",
    "split": "folds = list(KFold(3, shuffle=True, random_state=seed).split(X))" + _BY_HAND,
    "masks": "part = np.random.RandomState(seed).permutation(n) % 3\n"
    "folds = [(np.flatnonzero(part != k), np.flatnonzero(part == k)) for k in range(3)]" + _BY_HAND,
    "slices": "folds = [(np.arange(n - 20 - seed), np.arange(n - 20 - seed, n))]" + _BY_HAND,
    "sample": "chosen = pd.Series(range(n)).sample(frac=0.7, random_state=seed).to_numpy()\n"
    "folds = [(chosen, np.setdiff1d(np.arange(n), chosen))]" + _BY_HAND,
    "train_test_split": "A, B, a, b, *fold = train_test_split(X, y, range(n), random_state=seed)\n"
    "folds = [fold]\nmake_model(setting).fit(A, a).score(B, b)",
}
SEARCHES = {
    "loop": "for setting in SETTINGS:\n    {attempt}(X, y, rows, setting)",
    "object": "class {Tuner}:\n    def fit(self, X, y):\n        for setting in SETTINGS:\n"
    "            {attempt}(X, y, rows, setting)\n{Tuner}().fit(X, y)",
    "estimator": "class {Tuner}(BaseEstimator):\n    def fit(self, X, y):\n"
    "        for setting in SETTINGS:\n"
    "            {attempt}(X, y, rows, setting)\n{Tuner}().fit(X, y)",
    "threads": "with ThreadPoolExecutor(2) as pool:\n"
    "    list(pool.map(lambda setting: {attempt}(X, y, rows, setting), SETTINGS))",
    "study": "optuna.create_study().optimize(\n"
    "    lambda trial: {attempt}(X, y, rows, SETTINGS[trial.number]) or 0, n_trials=3)",
}
IMPORTS = """
from concurrent.futures import ThreadPoolExecutor
import numpy as np, pandas as pd, polars as pl
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.metrics import accuracy_score, get_scorer
from sklearn.model_selection import KFold, cross_val_predict, cross_val_score, train_test_split
from sklearn.preprocessing import Normalizer
from programs import make_data, take
SETTINGS = ["prior", "most_frequent", "stratified"]
make_model = lambda setting: DummyClassifier(strategy=setting, random_state=0)
truth = {}
"""
NAMES = (
    {"Tuner": "Tuner", "attempt": "evaluate"},
    {"Tuner": "MySearchCV", "attempt": "optimize"},
    {"Tuner": "Thing", "attempt": "split"},
)


def _lines(steps):
    moves = "; y, rows = y[kept], rows[kept]"
    return "\n".join(step + (moves if "kept" in step else "") for step in steps)


@dataclass
class Program:
    container: str
    values: str
    data_seed: int
    steps_before: list
    steps_inside: list
    split: str
    scoring: str
    search: str
    fault: str  # What makes the last candidate's rows differ, if anything.

    def text(self, names=NAMES[0]):
        faults = {
            "none": "seed = 0",
            "other seed": "seed = int(setting == SETTINGS[-1])",
            "other sample": "seed = 0\n"
            "kept = np.random.RandomState(int(setting == SETTINGS[-1])).permutation(len(y))[:-6]\n"
            "X, y, rows = take(X, kept), y[kept], rows[kept]",
        }
        body = [
            faults[self.fault],
            _lines(self.steps_inside),
            "n = len(y)",
            SPLITS[self.split].format(scoring=self.scoring),
            "truth[setting] = [[rows[side].tolist() for side in fold] for fold in folds]",
        ]
        return "\n".join(
            [
                IMPORTS + "import optuna" * (self.search == "study"),
                f"X, y = make_data({self.container!r}, {self.values!r}, {self.data_seed})",
                "rows = np.arange(len(y))",
                _lines(self.steps_before),
                f"def {names['attempt']}(X, y, rows, setting):",
                indent("\n".join(body), "    "),
                SEARCHES[self.search].format(**names),
            ]
        )


def run(text):
    """Runs a program, and returns the verdict that its true rows call for."""
    namespace = {"__name__": "generated"}
    exec(compile(text, "generated.py", "exec"), namespace)
    first, *others = namespace["truth"].values()
    return "identical" if all(other == first for other in others) else "different"


@st.composite
def programs(draw, searches=("loop", "object", "estimator")):
    container = kind = draw(st.sampled_from(CONTAINERS))
    steps = [[], []]
    for stage in steps:
        for _ in range(draw(st.integers(0, 2))):
            line, kind = draw(st.sampled_from(STEPS[kind]))
            stage.append(line)
    return Program(
        container,
        draw(st.sampled_from(VALUES)),
        draw(st.integers(0, 50)),
        *steps,
        draw(st.sampled_from(list(SPLITS))),
        draw(st.sampled_from(_SCORINGS)),
        draw(st.sampled_from(searches)),
        draw(st.sampled_from(["none", "none", "other seed", "other sample"])),
    )
