"""Candidates whose score is NaN all share the last rank.

releases: 1.1.3,1.2.0
kind: reporting
cause: BaseSearchCV._format_results
chosen: after
"""

from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

search = GridSearchCV(SVC(), {"C": [-2, -1, 0.1, 1]}).fit(*load_iris(return_X_y=True))
print(search.cv_results_["rank_test_score"])
