"""This search's best score changes with an upgrade. `probe why` finds out where, and why."""

from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB

X, y = load_breast_cancer(return_X_y=True)
weights = 1 + 9 * (y == 0)  # To miss a malignant tumour is ten times as bad.
search = GridSearchCV(GaussianNB(), {"var_smoothing": [1e-9, 1e-3]}, scoring="accuracy")
search.fit(X, y, sample_weight=weights)
print(f"best score: {search.best_score_:.3f}")
