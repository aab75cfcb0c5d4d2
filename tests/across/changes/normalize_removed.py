"""Linear models lost their `normalize` parameter.

releases: 1.1.3,1.2.0
kind: exception
cause: Ridge.__init__
chosen: before
"""

from sklearn.datasets import load_diabetes
from sklearn.linear_model import Ridge

X, y = load_diabetes(return_X_y=True)
print(Ridge(normalize=True).fit(X, y).score(X, y))
