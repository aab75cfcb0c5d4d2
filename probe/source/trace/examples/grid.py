"""A grid search of 4 candidates on 3 folds."""

from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.svm import SVC

X, y = load_iris(return_X_y=True)
GridSearchCV(SVC(gamma="auto"), {"C": [0.1, 1, 10, 100]}, cv=KFold(3, shuffle=True)).fit(X, y)
