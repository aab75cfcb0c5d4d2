"""A regressor's `score` averages several outputs evenly, and no longer by their variance.

releases: 0.22.2.post1,0.23.0
kind: argument of an inner call
cause: RegressorMixin.score
chosen: before
"""

from sklearn.datasets import load_linnerud
from sklearn.linear_model import Ridge

X, y = load_linnerud(return_X_y=True)
print(Ridge().fit(X, y).score(X, y))
