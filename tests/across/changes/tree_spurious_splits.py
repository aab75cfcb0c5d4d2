"""A tree no longer splits a node whose impurity is only a rounding error.

releases: 0.24.2,1.0.0
kind: compiled
cause: sklearn.tree._tree
chosen: after
"""

from sklearn.datasets import load_iris
from sklearn.tree import DecisionTreeRegressor

X, y = load_iris(return_X_y=True)
print(DecisionTreeRegressor(random_state=0).fit(X, y / 10).get_n_leaves())
