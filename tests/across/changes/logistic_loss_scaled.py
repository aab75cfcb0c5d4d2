"""The loss of `LogisticRegression` is a mean and no longer a sum, so lbfgs stops elsewhere.

releases: 1.3.2,1.4.0
kind: solver
cause: _logistic_regression_path or LinearModelLoss.loss_gradient
chosen: after
"""

from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

X, y = load_digits(return_X_y=True)
cross_val_score(LogisticRegression(max_iter=999), X / 16, y, cv=3, scoring="neg_log_loss")
