"""`StratifiedKFold` was rewritten, so that its test folds differ in size by one row at most.

releases: 0.21.3,0.22.0
kind: other folds
cause: StratifiedKFold._make_test_folds
chosen: before
"""

from sklearn.datasets import load_wine
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB

cross_val_score(GaussianNB(), *load_wine(return_X_y=True), cv=5)
