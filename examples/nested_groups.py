"""The outer folds keep each patient whole. The inner search was never told about patients."""

import numpy as np
from sklearn.datasets import make_classification
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from sklearn.svm import SVC

X, y = make_classification(n_samples=120, random_state=0)
patients = np.arange(120) // 8

search = GridSearchCV(SVC(), {"C": [0.1, 1, 10]}, cv=3)
print(cross_val_score(search, X, y, groups=patients, cv=GroupKFold(3)).mean())
