"""A halving search of 4 candidates on 3 folds."""

import sys

from sklearn.datasets import load_iris
from sklearn.model_selection import KFold
from sklearn.svm import SVC

try:
    from sklearn.experimental import enable_halving_search_cv  # noqa: F401
    from sklearn.model_selection import HalvingGridSearchCV
except ImportError:
    sys.exit("This release has no halving search.")

X, y = load_iris(return_X_y=True)
cv = KFold(3, shuffle=True, random_state=0)
HalvingGridSearchCV(SVC(), {"C": [0.1, 1, 10, 100]}, cv=cv, factor=2, random_state=0).fit(X, y)
