"""liblinear, which is written in C++, has a new generator of random numbers.

releases: 0.22.2.post1,0.23.0
kind: compiled
cause: sklearn.svm._liblinear
chosen: after
"""

from sklearn.datasets import load_breast_cancer
from sklearn.svm import LinearSVC

X, y = load_breast_cancer(return_X_y=True)
print(LinearSVC(random_state=0).fit(X, y).score(X, y))
