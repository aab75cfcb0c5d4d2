"""`AdaBoostClassifier` lost the SAMME.R algorithm, which had been its default.

releases: 1.5.2,1.6.0
kind: default and code together
cause: AdaBoostClassifier._boost or AdaBoostClassifier(algorithm=)
chosen: before
"""

from sklearn.datasets import load_wine
from sklearn.ensemble import AdaBoostClassifier
from sklearn.model_selection import cross_val_score

cross_val_score(AdaBoostClassifier(random_state=0), *load_wine(return_X_y=True), cv=3)
